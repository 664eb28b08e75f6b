"""How `footnoter serve` stops: SIGTERM drains, and Ctrl-C or a second signal hurries."""

import asyncio
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

import uvicorn

from footnoter.runs.service import RunService
from footnoter.telemetry.logs import announce

# For the last responses to be sent, once the time is up.
_LAST_WORDS_SECONDS = 1
_POLL_SECONDS = 0.05


class DrainingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, runs: RunService, drain_seconds: float) -> None:
        super().__init__(config)
        self._runs = runs
        self._drain_seconds = drain_seconds
        self._deadline = 0.0

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # Uvicorn would raise the signal again when it is done, before the services have closed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        yield

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        is_patient = sig == signal.SIGTERM and not self.should_exit
        self._deadline = time.monotonic() + (self._drain_seconds if is_patient else 0)
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The port stays open meanwhile, so that clients can reattach or cancel, and a probe gets its 503.
        draining = asyncio.create_task(self._runs.drain())
        await asyncio.wait([draining], timeout=_POLL_SECONDS)
        if not draining.done() and time.monotonic() < self._deadline:
            announce(f"Finishing the runs under way, for up to {self._drain_seconds:g} s")
        await self._wait_until(draining.done)
        draining.cancel()
        await self._runs.aclose()

        # Other requests, such as uploads, get the time that is left.
        closing = asyncio.create_task(super().shutdown(sockets))
        await self._wait_until(closing.done)
        if not (await asyncio.wait([closing], timeout=_LAST_WORDS_SECONDS))[0]:
            for connection in list(self.server_state.connections):
                connection.transport.abort()
            for request in self.server_state.tasks:
                request.cancel("The server is stopping.")
        await closing

    async def _wait_until(self, is_done: Callable[[], bool]) -> None:
        while not is_done() and time.monotonic() < self._deadline:
            await asyncio.sleep(_POLL_SECONDS)
