"""The event log of a run that is under way in this process."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence, Sized
from contextlib import suppress
from functools import partial
from itertools import count

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event, EvidenceFound, RunFinished
from footnoter.runs.claims import GREW, Claim
from footnoter.runs.committing import commit_with_others
from footnoter.runs.ending import cancel_stored
from footnoter.runs.outage import Outage, stalled
from footnoter.runs.replay import stored_events
from footnoter.store import runs as store
from footnoter.store.database import Database
from footnoter.store.faults import storage_fault
from footnoter.store.notices import Notices

# Tokens that arrive within this time share one commit. Every log keeps the same beat, so runs share it too.
_GATHER_SECONDS = 0.03
# With many runs, each waits for more beats, so that storing tokens costs about the same however many there are.
_RUNS_PER_BEAT = 12
_MOST_BEATS = 20
_LONGEST_RETRY_SECONDS = 1.0
# The shortest lease. In less time than this, nobody can have taken this process for dead.
_FRESH_SECONDS = 1.0

logger = logging.getLogger(__name__)


def quoted_documents(events: Sequence[Event]) -> set[str]:
    found = (item for event in events if isinstance(event, EvidenceFound) for item in event.evidence)
    return {item.document_id for item in found if item.document_id}


class RunLog:
    """Followers see an event only once it is stored, so no crash can take back what a client has seen."""

    def __init__(
        self,
        database: Database,
        notices: Notices,
        claim: Claim,
        stored: Sequence[Event],
        on_stored: Callable[[str], None],
        observe: Callable[[Sequence[Event]], None] = lambda _: None,
        company: Sized = (),
    ) -> None:
        """`company` holds all the runs that are under way here."""
        self.events = list(stored)
        self.claim = claim
        # It takes no more events. Unless the run has ended, it goes on later from what is stored.
        self.is_sealed = False
        self._database = database
        self._notices = notices
        self._on_stored = on_stored
        self._observe = observe
        self._company = company
        self._ending_instead: list[Event] = []
        self._stored = len(stored)
        self._linked = quoted_documents(stored)
        self._started = time.perf_counter() - (stored[-1].at if stored else 0)
        self._changed = asyncio.Event()
        self._unsaved = asyncio.Event()
        self._hurry = asyncio.Event()
        self._writes_asked = self._writes_done = 0
        self._outage = Outage()
        self._closed = False
        # Ends once the log is sealed and stored, or the claim is lost.
        self.writer = asyncio.create_task(self._keep_writing())

    @property
    def elapsed(self) -> float:
        return round(time.perf_counter() - self._started, 3)

    def emit(self, event: Event) -> None:
        if self.is_sealed:
            return
        event.run_id, event.at = self.claim.run_id, max(0.0, round(self.elapsed + min(event.at, 0), 3))
        event.seq = self.events[-1].seq + 1 if self.events else 1
        self.events.append(event)
        self._unsaved.set()

    async def commit(self) -> None:
        """Returns once every event so far is stored, and only if the run is still this process's."""
        asked = time.monotonic()
        await self._flush()
        if time.monotonic() - asked > _FRESH_SECONDS:
            await self._flush()

    def write_now(self) -> None:
        """Even with nothing to store, this finds out whether the claim still stands."""
        self._writes_asked += 1
        self._unsaved.set()
        self._hurry.set()

    def seal(self) -> None:
        self.is_sealed = True
        self.write_now()

    async def follow(self, after: int) -> AsyncIterator[Event]:
        """Ends without `run_finished` if the run has left this process."""
        position = 0
        while position < self._stored or not self._closed:
            ready, position = self.events[position : self._stored], self._stored
            for event in ready:
                if event.seq > after:
                    yield event
            if not ready:
                if self._outage.overdue:
                    raise stalled(self.claim.run_id, self._outage.overdue)
                await self._changed.wait()

    async def _flush(self) -> None:
        self.write_now()
        wanted = self._writes_asked
        while self._writes_done < wanted and not self.is_sealed:
            await self._changed.wait()
        if self.is_sealed:
            raise FootnoterError("interrupted", "This process no longer holds the run.")

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _keep_writing(self) -> None:
        try:
            while True:
                await self._unsaved.wait()
                beats = min(1 + len(self._company) // _RUNS_PER_BEAT, _MOST_BEATS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(beats * _GATHER_SECONDS - time.monotonic() % _GATHER_SECONDS):
                        await self._hurry.wait()
                self._unsaved.clear()
                self._hurry.clear()
                is_last, asked = self.is_sealed, self._writes_asked
                if not await self._save(self.events[self._stored :]) or is_last:
                    return
                self._writes_done = asked
                self._tell_followers()
        except Exception:
            logger.exception("Could not store the events of run %s", self.claim.run_id)
        finally:
            self.is_sealed = self._closed = True
            self._tell_followers()

    def _tell_followers(self) -> None:
        self._announce()
        self._on_stored(self.claim.run_id)

    async def _save(self, batch: list[Event]) -> bool:
        """Tries for as long as the storage fails. False if the claim is lost."""
        documents = quoted_documents(batch) - self._linked
        write, attempts = partial(self._write, batch, documents), count()
        while True:
            try:
                held = await commit_with_others(self._database, write, self.claim.run_id)
                break
            except Exception as error:
                if (fault := storage_fault(error)) is None:
                    raise
            if self._outage.note(fault):
                logger.warning("Run %s waits to be stored. %s", self.claim.run_id, fault.detail)
            self._announce()
            await asyncio.sleep(min(0.1 * (1 + next(attempts)), _LONGEST_RETRY_SECONDS))
        self._outage.end()
        if held:
            self._stored += len(batch)
            self._linked |= documents
        self._observe(batch if held else self._ending_instead)
        return held

    def _write(self, batch: list[Event], documents: set[str], db: Connection) -> bool:
        owner, run_id = self.claim.owner, self.claim.run_id
        head = store.head_of(db, run_id)
        if head is None or head.claim != self.claim.token:
            return False
        # An attempt that seemed to fail may have been committed.
        if not batch or head.seq >= batch[-1].seq:
            return True
        if head.followed:
            self._notices.send(db, GREW, run_id)
        if not store.link_documents(db, owner, run_id, documents):
            # One was deleted after the run had read it, so its words must not be stored.
            cancel_stored(db, owner, run_id)
            self._ending_instead = stored_events(db, run_id, head.seq)
            return False
        store.add_events(db, owner, run_id, [(event.seq, event.model_dump_json()) for event in batch])
        if isinstance(last := batch[-1], RunFinished):
            store.update_run(db, run_id, status=last.result.status, result=last.result.model_dump_json())
        return True
