"""Finds the spans in a run's events: their ids, parents and times.

A span is sent when the event that ends it is stored, which happens once. Ids follow from the run's id, so a process
that takes the run over continues the same trace from the log alone.
"""

import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footnoter.core import events as ev
from footnoter.core.results import PlannedStep
from footnoter.core.watching import Detail, Place

TRACEPARENT = re.compile(r"(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})")

Opening = ev.RunStarted | ev.StepStarted | ev.ToolCalled
Closing = ev.RunFinished | ev.StepFinished | ev.ToolReturned


@dataclass(frozen=True)
class Trace:
    id: int
    caller_span: int | None = None
    caller_samples: bool = True


@dataclass(frozen=True)
class Span:
    # 0 for one that has no children, and so may have any id.
    id: int
    parent: int | None
    began: float
    ended: float
    subject: Opening | Detail
    # None for a detail, and for what the run's end cut short.
    closing: Closing | None = None


def _hashed(text: str, size: int) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=size).digest())


def trace_of(started: ev.RunStarted) -> Trace:
    if found := TRACEPARENT.fullmatch(started.traceparent or ""):
        return Trace(int(found[1], 16), int(found[2], 16), bool(int(found[3], 16) & 1))
    # Not the run's id itself: a UUID has fixed bits just where a ratio sampler looks.
    return Trace(_hashed(started.run_id, 16))


class SpanFinder:
    def __init__(self, started: ev.RunStarted, earlier: Sequence[ev.Event]) -> None:
        self.trace = trace_of(started)
        self._started = started
        # For events that were stored before they had a time of day.
        self._origin = time.time() - earlier[-1].at
        self._steps: Sequence[PlannedStep] = ()
        self._open: dict[Place, Opening] = {}
        self._closed: set[Place] = set()
        # When each step was first heard of through something that it did.
        self._heard_of: dict[int, float] = {}
        for event in earlier:
            # Whoever stored these has sent their spans.
            list(self.ended_by(event))

    def of_detail(self, detail: Detail) -> Span:
        self._hear_of(detail.place, detail.began)
        return Span(0, self._id(detail.place), detail.began, time.time(), detail)

    def ended_by(self, event: ev.Event) -> Iterator[Span]:
        match event:
            case ev.RunStarted():
                self._open[None] = event
            case ev.Planned():
                self._steps = event.plan.steps
            case ev.StepStarted():
                self._open.setdefault(self._position(event), event)
            case ev.ToolCalled():
                self._open.setdefault(event.id, event)
                self._hear_of(event.id, self._time(event))
            case ev.StepFinished():
                yield from self._close(self._position(event), event, event)
            case ev.ToolReturned():
                yield from self._close(event.id, event, event)
            case ev.RunFinished() if event.result.status != "needs_approval":
                self._open_unlogged_steps()
                for place in reversed(list(self._open)):
                    yield from self._close(place, event if place is None else None, event)

    def _close(self, place: Place, closing: Closing | None, at: ev.TimedEvent) -> Iterator[Span]:
        if opening := self._open.pop(place, None):
            id = 0 if place in self._closed else self._id(place)
            self._closed.add(place)
            yield Span(id, self._parent(place), self._time(opening), at.time or time.time(), opening, closing)

    def _position(self, event: ev.Event) -> int:
        return event.position or 1 + sum(isinstance(place, int) for place in self._closed)

    def _hear_of(self, place: Place, when: float) -> None:
        if step := _step_of(place):
            self._heard_of[step] = min(when, self._heard_of.get(step, when))

    def _open_unlogged_steps(self) -> None:
        """One that started early, and whose turn never came, is in no log. Its children still need a parent."""
        for position, step in enumerate(self._steps, 1):
            if position in self._heard_of and position not in self._closed:
                began = self._heard_of[position]
                self._open.setdefault(position, ev.StepStarted(agent=step.agent, task=step.task, time=began))

    def _parent(self, place: Place) -> int | None:
        if place is None:
            return self.trace.caller_span
        return self._id(_step_of(place) if isinstance(place, str) else None)

    def _id(self, place: Place) -> int:
        return _hashed(f"{self._started.run_id} {place!r}", 8)

    def _time(self, event: ev.TimedEvent) -> float:
        return event.time or self._origin + event.at


def _step_of(place: Place) -> int | None:
    """A tool call's id starts with its step's position."""
    step = str(place).partition(".")[0]
    return int(step) if step.isdecimal() else None
