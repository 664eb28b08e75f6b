"""One run's standing at its provider's gate, and the model as that run sees it."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from contextvars import ContextVar
from typing import Any

from footnoter.core.errors import TryLater
from footnoter.core.model import Completion, Model, Prompt
from footnoter.llm.gate import Gate, Rank

OnProgress = Callable[[str, float | None], None]

_latest: ContextVar["Ticket | None"] = ContextVar("ticket", default=None)


class Ticket:
    """Without `admit`, as in a single command, its calls take their turns and are never refused."""

    def __init__(self, gate: Gate) -> None:
        self.begun = True
        self._gate = gate
        self._owner = ""
        self._holder: asyncio.Task[Any] | None = None
        self._timed_out: TryLater | None = None

    def admit(self, owner: str, begun: bool) -> None:
        """Raises TryLater if the run would be one too many. One that has begun is always let in."""
        if not begun:
            self._gate.require_room(owner)
        self._owner, self.begun = owner, begun
        self.hold()

    def hold(self) -> None:
        """The run counts until the calling task ends, so that no way of ending can leave it counted."""
        self.release()
        if task := asyncio.current_task():
            # A task that lasts, and asks one question after another, has finished with the one before.
            if (earlier := _latest.get()) and earlier._holder is task:
                earlier.release()
            _latest.set(self)
            self._holder = task
            task.add_done_callback(self._after)
            self._gate.count_runs(self._owner, 1)

    def release(self) -> None:
        if self._holder:
            self._holder.remove_done_callback(self._after)
            self._holder = None
            self._gate.count_runs(self._owner, -1)

    @asynccontextmanager
    async def turn(self, background: bool, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        if self._timed_out and not self.begun:
            # Or each of the run's steps would wait as long again.
            raise self._timed_out
        rank: Rank = "background" if background else "begun" if self.begun else "new"
        try:
            async with self._gate.turn(self._owner, rank, on_wait):
                self.begun = True
                yield
        except TryLater as refusal:
            self._timed_out = refusal
            raise

    def _after(self, task: asyncio.Task[Any]) -> None:
        if task is self._holder:
            self.release()


class GatedModel:
    """The model is called only once it is this call's turn, so its timeouts start then."""

    def __init__(self, model: Model, ticket: Ticket, on_progress: OnProgress) -> None:
        self.provider, self.name, self.profile = model.provider, model.name, model.profile
        self._model = model
        self._ticket = ticket
        self._on_progress = on_progress
        self._waits: dict[object, float] = {}
        self._waited = 0.0

    @property
    def seconds_queued(self) -> float:
        return self._waited + sum(time.monotonic() - since for since in self._waits.values())

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str | Completion, None]:
        call = object()

        def on_wait() -> None:
            self._waits[call] = time.monotonic()
            self._on_progress(f"Waiting for {self.name}, which is busy", None)

        try:
            async with self._ticket.turn(prompt.background, on_wait):
                if call in self._waits:
                    self._waited += time.monotonic() - self._waits.pop(call)
                    self._on_progress(f"{self.name} is working on it", None)
                async with aclosing(self._model.stream(prompt)) as pieces:
                    async for piece in pieces:
                        yield piece
        finally:
            self._waits.pop(call, None)
