"""Bounds the calls to one provider, and decides who is next and who is turned away. One process's only."""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal, get_args

from footnoter.core.errors import TryLater

# `begun` is a run that has had a turn, or has done something else that must not be thrown away.
Rank = Literal["begun", "new", "background"]

# Begun runs go first, but only this many times in a row, since one may make hundreds of calls.
MOST_OVERTAKEN = 3
_LONGEST_RETRY_SECONDS = 60
_NEWEST_WEIGHT = 0.2


@dataclass(frozen=True)
class GateCounts:
    at_once: int
    running: int
    waiting: int
    # Admitted and not yet ended, whether or not they are at the model just now.
    runs: int
    # These three only grow.
    turns: int
    seconds_waited: float
    # By `owner_full`, `server_full` and `timed_out`.
    refused: dict[str, int]


@dataclass
class _Owner:
    last_turn: float
    runs: int = 0
    # Running or waiting.
    calls: int = 0
    running: int = 0


class Gate:
    """For the three limits on waiting, 0 means none."""

    def __init__(
        self,
        provider: str,
        at_once: int,
        most_waiting: int = 0,
        most_waiting_each: int = 0,
        wait_seconds: float = 0,
    ) -> None:
        self.provider = provider
        self.at_once = at_once
        self.most_waiting = most_waiting
        self.most_waiting_each = most_waiting_each
        self.wait_seconds = wait_seconds
        self._owners: dict[str, _Owner] = {}
        self._lines: dict[Rank, dict[str, deque[asyncio.Future[None]]]] = {
            rank: {} for rank in get_args(Rank)
        }
        self._refused: Counter[str] = Counter()
        self._runs = self._running = self._waiting = self._turns = self._overtaken = 0
        self._seconds_waited = 0.0
        self._call_seconds = 1.0

    def counts(self) -> GateCounts:
        return GateCounts(
            self.at_once,
            self._running,
            self._waiting,
            self._runs,
            self._turns,
            self._seconds_waited,
            dict(self._refused),
        )

    def require_room(self, owner: str) -> None:
        """Counts runs rather than calls, since a burst is admitted before any of it reaches the model."""
        waiting = self._runs - self.at_once
        own = self._owners.get(owner)
        if own and 0 < self.most_waiting_each <= min(own.runs - own.running, waiting):
            detail = f"You already have {self.most_waiting_each} questions waiting for {self.provider}."
            raise self._refusal("owner_full", "rate_limited", detail)
        if 0 < self.most_waiting <= waiting:
            detail = f"{self.provider} is busy, and its queue of {self.most_waiting} is full."
            raise self._refusal("server_full", "overloaded", detail)

    def count_runs(self, owner: str, change: int) -> None:
        self._runs += change
        self._owner(owner).runs += change
        self._forget_if_idle(owner)

    @asynccontextmanager
    async def turn(self, owner: str, rank: Rank, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        """Holds one of the places. Only a new run's wait has a limit."""
        self._owner(owner).calls += 1
        try:
            if self._running < self.at_once:
                self._seat(owner)
            else:
                await self._wait(owner, rank, on_wait)
            started = time.monotonic()
            try:
                yield
            finally:
                self._call_seconds += _NEWEST_WEIGHT * (time.monotonic() - started - self._call_seconds)
                self._pass_on(owner)
        finally:
            self._owners[owner].calls -= 1
            self._forget_if_idle(owner)

    async def _wait(self, owner: str, rank: Rank, on_wait: Callable[[], None]) -> None:
        on_wait()
        granted, since = asyncio.get_running_loop().create_future(), time.monotonic()
        self._lines[rank].setdefault(owner, deque()).append(granted)
        self._waiting += 1
        try:
            # This never cancels the future, so it is either granted or still in its line.
            await asyncio.wait([granted], timeout=(self.wait_seconds or None) if rank == "new" else None)
            if not granted.done():
                detail = f"{self.provider} is busy: the question waited {self.wait_seconds:g} s for its turn."
                raise self._refusal("timed_out", "overloaded", detail)
        except BaseException:
            if granted.done():
                self._pass_on(owner)
            else:
                self._leave_line(rank, owner, granted)
            raise
        finally:
            self._seconds_waited += time.monotonic() - since

    def _pass_on(self, holder: str) -> None:
        self._running -= 1
        self._owners[holder].running -= 1
        if rank := self._next_rank():
            owner = min(self._lines[rank], key=lambda name: self._owners[name].last_turn)
            granted = self._lines[rank][owner][0]
            self._leave_line(rank, owner, granted)
            self._seat(owner)
            granted.set_result(None)

    def _next_rank(self) -> Rank | None:
        if self._lines["begun"] and self._lines["new"] and self._overtaken < MOST_OVERTAKEN:
            self._overtaken += 1
            return "begun"
        self._overtaken = 0
        ranks: tuple[Rank, ...] = ("new", "begun", "background")
        return next((rank for rank in ranks if self._lines[rank]), None)

    def _seat(self, owner: str) -> None:
        self._running += 1
        self._turns += 1
        self._owners[owner].running += 1
        self._owners[owner].last_turn = self._turns

    def _leave_line(self, rank: Rank, owner: str, granted: asyncio.Future[None]) -> None:
        self._waiting -= 1
        self._lines[rank][owner].remove(granted)
        if not self._lines[rank][owner]:
            del self._lines[rank][owner]

    def _owner(self, name: str) -> _Owner:
        # A newcomer goes before whoever had the last turn, and after those who have waited since before it.
        return self._owners.setdefault(name, _Owner(last_turn=self._turns - 0.5))

    def _forget_if_idle(self, name: str) -> None:
        if not (self._owners[name].runs or self._owners[name].calls):
            del self._owners[name]

    def _refusal(self, reason: str, code: str, detail: str) -> TryLater:
        self._refused[reason] += 1
        # About how long one run takes to end, and so to make room.
        seconds = min(math.ceil(2 * self._call_seconds), _LONGEST_RETRY_SECONDS)
        return TryLater(code, f"{detail} Try again in {seconds} s.", seconds)
