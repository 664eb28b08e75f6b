"""The event log of a run that is under way in this process."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event, EvidenceFound, RunFinished
from footnoter.store import runs as store
from footnoter.store.database import Database

# Tokens that arrive within this time share one commit.
_GATHER_SECONDS = 0.03
_WRITE_ATTEMPTS = 4

logger = logging.getLogger(__name__)


def quoted_documents(events: Sequence[Event]) -> set[str]:
    found = (item for event in events if isinstance(event, EvidenceFound) for item in event.evidence)
    return {item.document_id for item in found if item.document_id}


class RunLog:
    """Followers see an event only once it is stored, so no crash can take back what a client has seen."""

    def __init__(self, database: Database, owner: str, run_id: str, stored: Sequence[Event]) -> None:
        self.events = list(stored)
        self._database = database
        self._owner = owner
        self._run_id = run_id
        self._stored = len(stored)
        self._linked = quoted_documents(stored)
        self._started = time.perf_counter() - (stored[-1].at if stored else 0)
        self._changed = asyncio.Condition()
        self._unsaved = asyncio.Event()
        self._hurry = asyncio.Event()
        self._closing = False
        self._closed = False
        self._failure: FootnoterError | None = None
        self._writer = asyncio.create_task(self._keep_writing())

    @property
    def elapsed(self) -> float:
        return round(time.perf_counter() - self._started, 3)

    def emit(self, event: Event) -> None:
        event.run_id, event.at = self._run_id, self.elapsed
        event.seq = self.events[-1].seq + 1 if self.events else 1
        self.events.append(event)
        self._unsaved.set()

    async def commit(self) -> None:
        """Returns once every event so far is stored."""
        wanted = len(self.events)
        self._hurry.set()
        async with self._changed:
            await self._changed.wait_for(lambda: self._stored >= wanted or self._closed)
        if self._failure:
            raise self._failure

    async def close(self) -> None:
        self._closing = True
        self._unsaved.set()
        self._hurry.set()
        await asyncio.shield(self._writer)

    async def follow(self, after: int) -> AsyncIterator[Event]:
        position = 0
        while True:
            async with self._changed:
                while position == self._stored and not self._closed:
                    await self._changed.wait()
            if position == self._stored:
                break
            ready, position = self.events[position : self._stored], self._stored
            for event in ready:
                if event.seq > after:
                    yield event
        if self._failure:
            raise self._failure

    async def _keep_writing(self) -> None:
        while not self._closed:
            await self._unsaved.wait()
            with suppress(TimeoutError):
                async with asyncio.timeout(_GATHER_SECONDS):
                    await self._hurry.wait()
            self._unsaved.clear()
            self._hurry.clear()
            closing = self._closing
            await self._save(self.events[self._stored :])
            async with self._changed:
                self._closed = closing or self._failure is not None
                self._changed.notify_all()

    async def _save(self, batch: list[Event]) -> None:
        documents = quoted_documents(batch) - self._linked
        for attempt in range(_WRITE_ATTEMPTS):
            try:
                await self._database.write(partial(self._write, batch, documents))
            except Exception:
                logger.exception("Could not store the events of run %s", self._run_id)
                await asyncio.sleep(0.1 * 2**attempt)
            else:
                self._stored += len(batch)
                self._linked |= documents
                return
        self._failure = FootnoterError(
            "storage_failed", "The run could not be stored. Check that the data folder's disk has space."
        )

    def _write(self, batch: list[Event], documents: set[str], db: Connection) -> None:
        store.add_events(db, self._owner, self._run_id, [(e.seq, e.model_dump_json()) for e in batch])
        store.link_documents(db, self._owner, self._run_id, documents)
        if batch and isinstance(last := batch[-1], RunFinished):
            store.update_run(
                db, self._run_id, status=last.result.status, result=last.result.model_dump_json()
            )
