"""Follows runs that this process doesn't hold, with one reader for all of their followers."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event, RunFinished
from footnoter.runs.outage import Outage, shutting_down, stalled
from footnoter.runs.replay import read_event
from footnoter.store import runs as store
from footnoter.store.database import Database
from footnoter.store.faults import storage_fault

# For when a notice is lost.
_POLL_SECONDS = 1.0
_GATHER_SECONDS = 0.02

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class _Follower:
    run_id: str
    after: int
    # None is the end.
    inbox: asyncio.Queue[Event | FootnoterError | None] = field(default_factory=asyncio.Queue)


class Tails:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._followers: dict[str, set[_Follower]] = {}
        self._grown: set[str] = set()
        self._woken = asyncio.Event()
        self._outage = Outage()
        self._reader: asyncio.Task[None] | None = None
        self._closed = False

    def wake(self, run_id: str | None) -> None:
        """Without an id, for every run."""
        if run_id is None or run_id in self._followers:
            self._grown.update([run_id] if run_id else self._followers)
            self._woken.set()

    async def continuing(self, first: AsyncIterator[Event], run_id: str, after: int) -> AsyncIterator[Event]:
        """The events of `first`, and then those that are stored, until the run is no longer under way."""
        async for event in first:
            yield event
            if isinstance(event, RunFinished):
                return
            after = event.seq
        if self._closed:
            raise stalled(run_id, shutting_down())
        follower = _Follower(run_id, after)
        is_first = run_id not in self._followers
        self._followers.setdefault(run_id, set()).add(follower)
        try:
            if self._reader is None or self._reader.done():
                self._reader = asyncio.create_task(self._keep_reading())
            if is_first and self._database.is_shared:
                await self._ask_for_notices(run_id)
            self.wake(run_id)
            while item := await follower.inbox.get():
                if isinstance(item, FootnoterError):
                    raise item
                yield item
        finally:
            self._followers[run_id].remove(follower)
            if not self._followers[run_id]:
                del self._followers[run_id]

    def close(self) -> None:
        self._closed = True
        if self._reader:
            self._reader.cancel()
        for run_id, followers in self._followers.items():
            for follower in followers:
                follower.inbox.put_nowait(stalled(run_id, shutting_down()))

    async def _ask_for_notices(self, run_id: str) -> None:
        """Postgres commits notices one at a time, so a run sends none until someone follows it from afar."""
        try:
            await self._database.write(lambda db: store.update_run(db, run_id, followed=True), run_id)
        except Exception as error:
            if not storage_fault(error):
                raise

    async def _keep_reading(self) -> None:
        next_poll = time.monotonic() + _POLL_SECONDS
        while self._followers:
            with suppress(TimeoutError):
                async with asyncio.timeout(next_poll - time.monotonic()):
                    await self._woken.wait()
            if time.monotonic() >= next_poll:
                next_poll = time.monotonic() + _POLL_SECONDS
                self._grown.update(self._followers)
            grown, self._grown = self._grown, set()
            self._woken.clear()
            if followers := [one for run_id in grown for one in self._followers.get(run_id, ())]:
                await self._catch_up(followers)
            await asyncio.sleep(_GATHER_SECONDS)

    async def _catch_up(self, followers: Collection[_Follower]) -> None:
        cursors: dict[str, int] = {}
        for follower in followers:
            cursors[follower.run_id] = min(follower.after, cursors.get(follower.run_id, follower.after))
        try:
            running, events = await self._database.read(lambda db: _news(db, cursors))
        except Exception as error:
            self._report(error, followers)
            return
        self._outage.end()
        for follower in followers:
            for event in events.get(follower.run_id, ()):
                if event.seq > follower.after:
                    follower.after = event.seq
                    follower.inbox.put_nowait(event)
            if follower.run_id not in running:
                follower.inbox.put_nowait(None)

    def _report(self, error: Exception, followers: Collection[_Follower]) -> None:
        if (fault := storage_fault(error)) is None:
            logger.error("Could not read the events of other processes' runs", exc_info=error)
            return
        self._outage.note(fault)
        if self._outage.overdue:
            for follower in followers:
                follower.inbox.put_nowait(stalled(follower.run_id, fault))


def _news(db: Connection, cursors: dict[str, int]) -> tuple[set[str], dict[str, list[Event]]]:
    events: dict[str, list[Event]] = {}
    for run_id, body in store.events_after(db, cursors):
        events.setdefault(run_id, []).append(read_event(body))
    return {run.id for run in store.unfinished_runs(db)}, events
