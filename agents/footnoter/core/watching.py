"""How a run is watched from outside: its stored events, and details that are too large or too private to store."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from footnoter.core.documents import Passage
from footnoter.core.events import Event
from footnoter.core.model import Completion, Prompt

# The header of the request that is being served, if it continues a caller's trace.
traceparent: ContextVar[str | None] = ContextVar("traceparent", default=None)
# A step by its position in the plan, or a tool call by its id. None is the run itself.
Place = int | str | None

_place: ContextVar[Place] = ContextVar("place", default=None)


@dataclass(kw_only=True)
class Detail:
    place: Place = field(default_factory=_place.get)
    began: float = field(default_factory=time.time)
    error: BaseException | None = None


@dataclass
class ModelExchange(Detail):
    purpose: str
    provider: str
    model: str
    prompt: Prompt
    completion: Completion | None = None


@dataclass
class Search(Detail):
    query: str
    limit: int
    found: Sequence[Passage] = ()


class Watch(Protocol):
    """Follows one run for as long as this process works on it. No method blocks or raises."""

    run_id: str

    def begin(self) -> None: ...

    def stored(self, events: Sequence[Event]) -> None: ...

    def ended(self, detail: Detail) -> None: ...

    def close(self) -> None: ...


# Takes the run's owner, and its events so far.
Watcher = Callable[[str, Sequence[Event]], Watch]
AnyDetail = TypeVar("AnyDetail", bound=Detail)

current_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched_by(watch: Watch) -> Iterator[None]:
    """Tasks that are created inside report to `watch` for the rest of their lives."""
    token = current_watch.set(watch)
    try:
        yield
    finally:
        current_watch.reset(token)


@contextmanager
def within(place: Place) -> Iterator[None]:
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


@contextmanager
def reporting(detail: AnyDetail) -> Iterator[AnyDetail]:
    """Hands `detail` to the run's watch when the block ends, with whatever it raised."""
    try:
        yield detail
    except BaseException as error:
        detail.error = error
        raise
    finally:
        if watch := current_watch.get():
            watch.ended(detail)
        # The error's traceback holds this frame, and would keep the prompt alive in a cycle.
        detail.error = None
