"""Takes up the runs that nobody is working on, and notices those that were taken from this process."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event
from footnoter.core.results import Request
from footnoter.runs.claims import MOVED, Claim
from footnoter.runs.holding import Ending, HeldRuns, Work
from footnoter.runs.log import RunLog
from footnoter.runs.replay import stored_events
from footnoter.store import runs as store
from footnoter.store.database import Database
from footnoter.store.faults import storage_fault
from footnoter.store.notices import Notices
from footnoter.store.presence import Presence

# A run that was under way in more crashes than this may be what causes them.
_MOST_RESTARTS = 3

logger = logging.getLogger(__name__)


class Adopter:
    def __init__(
        self,
        database: Database,
        notices: Notices,
        presence: Presence,
        held: HeldRuns,
        resume: Callable[[Request], Work],
    ) -> None:
        # A single command only sees its own runs through.
        self.takes_others = False
        self._database = database
        self._notices = notices
        self._presence = presence
        self._held = held
        self._resume = resume
        self._woken = asyncio.Event()
        self._stopping = False
        self._watcher = asyncio.create_task(self._keep_watching())

    def wake(self) -> None:
        self._woken.set()

    async def aclose(self) -> None:
        self._stopping = True
        self.wake()
        await self._watcher

    async def sweep(self) -> None:
        held = list(self._held)
        running, living = await self._database.read(
            lambda db: (store.unfinished_runs(db), self._presence.living(db))
        )
        standing = {run.claim for run in running}
        for lost in (run for run in held if run.log.claim.token not in standing):
            lost.log.write_now()
        for run in running:
            if not self._stopping and self._is_left(run, living):
                try:
                    await self._adopt(run)
                except Exception as error:
                    if storage_fault(error):
                        raise
                    logger.exception("Could not take up run %s", run.id)

    async def _keep_watching(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), self._presence.beat_seconds)
            self._woken.clear()
            if self._stopping:
                return
            try:
                await self.sweep()
            except Exception as error:
                if not storage_fault(error):
                    logger.exception("Could not look for runs to take up")

    def _is_left(self, run: store.AnyRow, living: set[str] | None) -> bool:
        if run.holder == self._presence.id:
            return not self._held.attends_to(run.claim)
        return self.takes_others and (run.holder is None or (living is not None and run.holder not in living))

    async def _adopt(self, seen: store.AnyRow) -> None:
        with self._held.claiming(seen.owner, seen.id) as claim:
            if taken := await self._database.write(partial(self._take, seen, claim), seen.id):
                request, events, restarts = taken
                work = _give_up if restarts > _MOST_RESTARTS else self._resume(request)
                self._held.launch(claim, request, events, work)

    def _take(
        self, seen: store.AnyRow, claim: Claim, db: Connection
    ) -> tuple[Request, Sequence[Event], int] | None:
        """None if another process was quicker, or the run has ended."""
        run = store.find_run(db, seen.owner, seen.id)
        if run is None or (run.status, run.claim) != ("running", seen.claim):
            return None
        # One that was handed over has no holder, and that is no crash.
        restarts = run.restarts + (run.holder is not None)
        store.update_run(db, run.id, restarts=restarts, **claim.columns)
        self._notices.send(db, MOVED, run.id)
        return Request.model_validate_json(run.request), stored_events(db, run.id), restarts


async def _give_up(_: RunLog) -> Ending:
    raise FootnoterError(
        "interrupted", "The server stopped, or its storage failed, several times during this run. Ask again."
    )
