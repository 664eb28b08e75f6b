"""Holds one server's connection, and restores it with backoff behind a circuit breaker."""

import asyncio
import math
import random
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import anyio

from footnoter.core.tools import Policy, ToolServer
from footnoter.tools.config import ServerConfig
from footnoter.tools.link import Dialer, Link, LinkError, Signals
from footnoter.tools.redaction import location


@dataclass(frozen=True)
class Patience:
    """Times are in seconds."""

    # Generous, since npx and uvx may download the server first.
    connect: float = 120.0
    # How long a caller waits for a connection, and for a sign of life before a call.
    ready: float = 20.0
    probe: float = 5.0
    first_retry: float = 0.5
    longest_retry: float = 60.0
    # This many failures in a row open the breaker, and callers are refused at once for `cool_down`.
    failures: int = 3
    cool_down: float = 10.0
    # Finds changes and deaths that a server did not announce.
    refresh: float = 60.0


@dataclass
class Live:
    link: Link
    signals: Signals
    calls: int = 0

    @contextmanager
    def calling(self) -> Iterator[None]:
        self.calls += 1
        try:
            yield
        finally:
            self.calls -= 1


class Connection:
    """The SDK's client must be opened and closed by one task, which is `run`."""

    def __init__(
        self,
        config: ServerConfig,
        overrides: Mapping[str, Policy],
        patience: Patience,
        loading: threading.Lock,
    ) -> None:
        self.config = config
        self.patience = patience
        self.server = ToolServer(
            name=config.name,
            description=config.description or config.name.replace("_", " "),
            examples=list(config.examples),
            state=config.dormant or "connecting",
            detail=config.fix if config.dormant else "",
            wiring=config.wiring,
        )
        self.attempted = asyncio.Event()
        self._overrides = overrides
        self._loading = loading
        self._dialer: Dialer | None = None
        self._live: Live | None = None
        self._listing: object = None
        self._described = self.server
        self._scope: anyio.CancelScope | None = None
        self._closed = bool(config.dormant)
        self._wanted = asyncio.Event()
        self._outcome = asyncio.Event()
        self._failed_attempts = 0
        self._unanswered_calls = 0
        self._open_until = 0.0
        if config.dormant:
            self.attempted.set()

    async def acquire(self) -> Live | None:
        """The live link, after at most one bounded attempt to connect."""
        if not (self._usable() or self._closed or time.monotonic() < self._open_until):
            self._wanted.set()
            failing = self._failed_attempts > 0
            with suppress(TimeoutError):
                async with asyncio.timeout(self.patience.probe if failing else self.patience.ready):
                    await self._outcome.wait()
        return self._usable()

    def answered(self) -> None:
        self._unanswered_calls = 0

    def unanswered(self, live: Live) -> None:
        self._unanswered_calls += 1
        # Listing again shows whether the whole server is stuck, or only that tool.
        live.signals.changed.set()
        if self._unanswered_calls >= self.patience.failures:
            self._open_until = time.monotonic() + self.patience.cool_down
            cause = f"{self._unanswered_calls} calls in a row got no reply, so calls are paused briefly"
            self._mark_down(f"{cause}.")
            live.signals.lose(cause)

    def close(self) -> None:
        self._closed = True
        self._mark_down("Footnoter is shutting down.", fix=False)
        self._wanted.set()
        self._announce()
        if self._live:
            self._live.signals.lose("Footnoter is shutting down")
        if self._scope:
            self._scope.cancel()

    async def run(self) -> None:
        delay = 0.0
        while not self._closed:
            began = time.monotonic()
            await self._attempt()
            if time.monotonic() - began > self.patience.longest_retry and not self._failed_attempts:
                delay = 0.0
            delay = min(max(2 * delay, self.patience.first_retry), self.patience.longest_retry)
            pause = max(delay * random.uniform(0.8, 1.0), self._open_until - time.monotonic())
            with anyio.move_on_after(0 if self._closed else pause):
                await self._wanted.wait()

    async def _attempt(self) -> None:
        signals = Signals()
        error: Exception = LinkError(f"it did not start within {self.patience.connect:g} s")
        try:
            with anyio.CancelScope(deadline=anyio.current_time() + self.patience.connect) as self._scope:
                self._dialer = self._dialer or await asyncio.to_thread(self._load_dialer)
                async with self._dialer.open(signals) as link:
                    await self._discover(link)
                    self._scope.deadline = math.inf
                    self._live, self._failed_attempts = Live(link, signals), 0
                    self._announce()
                    await self._hold(self._live)
                    self._scope.cancel()
        except Exception as raised:
            error = raised
        live, self._live = self._live, None
        if live and signals.lost.done():
            error = LinkError(signals.lost.result())
        signals.lose("the connection closed")
        if self._closed:
            return
        self._mark_down(
            self._dialer.explain(error) if self._dialer else f"the MCP SDK did not load ({error})."
        )
        # Whoever waits after a loss is waiting for the next attempt, not for this one.
        if live is None:
            self._failed_attempts += 1
            if self._failed_attempts >= self.patience.failures:
                self._open_until = time.monotonic() + self.patience.cool_down
            self._announce()

    async def _hold(self, live: Live) -> None:
        signals = live.signals
        while True:
            with anyio.move_on_after(self.patience.refresh):
                await signals.changed.wait()
            signals.changed.clear()
            if signals.lost.done():
                return
            with anyio.move_on_after(self.patience.ready) as listing:
                await self._discover(live.link)
            # A server that does one thing at a time is silent while it works on a call.
            if listing.cancelled_caught and not live.calls:
                signals.lose("it stopped answering")
            # Announcements come in bursts, and some servers make one for every listing.
            await asyncio.wait([signals.lost], timeout=self.patience.first_retry)

    async def _discover(self, link: Link) -> None:
        from footnoter.tools.catalog import describe  # with jsonschema, loaded along with the dialers

        listing = await link.listing()
        if listing != self._listing:
            self._described = await asyncio.to_thread(describe, self.config, self._overrides, listing)
            self._listing = listing
        if not self._closed:
            self.server = self._described

    def _load_dialer(self) -> Dialer:
        # Threads that import one package at once can see it half made.
        with self._loading:
            from footnoter.tools.dialers import dialer
        return dialer(self.config)

    def _usable(self) -> Live | None:
        return self._live if self._live and not self._live.signals.lost.done() else None

    def _announce(self) -> None:
        self.attempted.set()
        if not self._closed:
            self._wanted.clear()
        self._outcome.set()
        self._outcome = asyncio.Event()

    def _mark_down(self, cause: str, *, fix: bool = True) -> None:
        config = self.config
        detail = (
            f"Tool server '{config.name}' ({location(config)}) is down: {cause} {config.fix if fix else ''}"
        )
        self.server = self.server.model_copy(update={"state": "down", "detail": detail.strip()})
