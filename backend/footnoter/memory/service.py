"""Memory as the server and the runs use it."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from footnoter.core.activity import Activity
from footnoter.core.errors import FootnoterError
from footnoter.core.memory import NOTHING, Recollection, SummaryLine
from footnoter.core.model import Embedder
from footnoter.core.results import Request
from footnoter.jobs import JobInterruptedError, Jobs
from footnoter.memory.forgetting import forget
from footnoter.memory.keeping import keep
from footnoter.memory.listing import Kind, MemoryPage, page_of
from footnoter.memory.recall import BATCH, Recaller
from footnoter.memory.summary import summarise
from footnoter.store import memories as store
from footnoter.store import runs
from footnoter.store.database import Database

logger = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 10
_POLL_SECONDS = 0.05
_GATHER_SECONDS = 0.25


class MemoryService:
    def __init__(
        self,
        database: Database,
        embedder: Embedder | None,
        jobs: Jobs,
        activity: Activity,
        long_term: bool,
        recent_turns: int,
    ) -> None:
        self._recent_turns = recent_turns
        self._long_term = long_term
        self._database = database
        self._recaller = Recaller(database, embedder)
        self._jobs = jobs
        self._activity = activity
        self._due: dict[str, set[str]] = {}
        self._upkeep: asyncio.Task[None] | None = None
        jobs.register("summarise", self._summarise)
        jobs.register("embed memories", self._embed)

    def keep(self, db: Connection, owner: str, conversation_id: str, run_id: str, message: str) -> None:
        if self._long_term:
            keep(db, owner, conversation_id, run_id, message)

    async def recall(self, owner: str, request: Request, run_id: str = "") -> Recollection:
        """Records what the run was shown. A plan that is not run has no id."""
        return await asyncio.to_thread(self._recall, owner, request, run_id)

    def tend(self, owner: str, conversation_ids: Sequence[str]) -> None:
        """Starts whichever jobs are due, without waiting for them."""
        self._due.setdefault(owner, set()).update(conversation_ids)
        if not self._upkeep or self._upkeep.done():
            self._upkeep = asyncio.create_task(self._keep_tending())

    async def page(self, owner: str, kind: Kind | None, limit: int, cursor: str | None) -> MemoryPage:
        return await self._database.read(lambda db: page_of(db, owner, kind, limit, cursor))

    async def delete(self, owner: str, id: str | None = None) -> None:
        """Without an id, everything."""

        def remove(db: Connection) -> list[str]:
            rows = store.newest(db, owner) if id is None else store.newest(db, owner, id=id)
            if id is not None and not rows:
                raise FootnoterError(
                    "unknown_memory", f"There is no memory {id!r}. `GET /memory` lists them."
                )
            return forget(db, owner, rows)

        self.tend(owner, await self._database.write(remove))
        await asyncio.to_thread(self._database.erase_deleted)

    async def aclose(self) -> None:
        if self._upkeep:
            await self._upkeep

    async def _keep_tending(self) -> None:
        """Answers that end close together share one look."""
        while self._due:
            await asyncio.sleep(_GATHER_SECONDS)
            due, self._due = self._due, {}
            for owner, conversation_ids in due.items():
                await asyncio.to_thread(self._start_jobs, owner, list(conversation_ids))

    def _recall(self, owner: str, request: Request, run_id: str) -> Recollection:
        found = self._recaller.recall(owner, request.query, run_id) if self._long_term else NOTHING
        if run_id and (shown := [item.id for item in (*found.facts, *found.turns)]):
            with self._database.writing() as db:
                store.link(db, owner, run_id, shown)
        if found.purpose == "forgotten":
            self._database.erase_deleted()
        if not request.conversation_id:
            return found
        with self._database.reading() as db:
            lines = store.summary_of(db, request.conversation_id)
        return replace(found, summary=[SummaryLine(**line) for line in lines])

    def _start_jobs(self, owner: str, conversation_ids: Sequence[str]) -> None:
        try:
            with self._database.reading() as db:
                long = [id for id in conversation_ids if runs.count_runs(db, id) > self._recent_turns]
                model = self._recaller.model if self._long_term else None
                waiting = store.without_vectors(db, owner, model, BATCH) if model else []
            for id in long:
                self._jobs.start("summarise", id)
            # Recall embeds less than a batch itself, when it needs them.
            if len(waiting) == BATCH:
                self._jobs.start("embed memories", owner)
        except Exception:
            logger.exception("Could not start memory's upkeep. It is tried again after the next answer.")

    def _summarise(self, conversation_id: str) -> None:
        self._give_way()
        # One transaction, so that a fact deleted meanwhile can't be written back.
        with self._database.writing() as db:
            summarise(db, conversation_id, self._recent_turns)

    def _embed(self, owner: str) -> None:
        self._give_way()
        while self._recaller.embed_missing(owner):
            self._give_way()
            if self._jobs.stopping.is_set():
                raise JobInterruptedError

    def _give_way(self) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while not self._activity.wait_until_quiet(_POLL_SECONDS):
            if self._jobs.stopping.is_set() or time.monotonic() > deadline:
                return
