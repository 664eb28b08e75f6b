"""Lets background work give way to questions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

_current: ContextVar["Activity | None"] = ContextVar("activity", default=None)


class Activity:
    """Counts the work that someone is waiting for. Safe across threads."""

    def __init__(self) -> None:
        self._count = 0
        self._changed = threading.Condition()

    @contextmanager
    def foreground(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            with self._counting(1):
                yield
        finally:
            _current.reset(token)

    @staticmethod
    @contextmanager
    def standing_aside() -> Iterator[None]:
        """For foreground work that waits for background work, which would otherwise wait for it."""
        activity = _current.get()
        with activity._counting(-1) if activity else nullcontext():
            yield

    def wait_until_quiet(self, timeout: float) -> bool:
        """Block until nobody is waiting. The timeout keeps a busy server from starving its jobs."""
        with self._changed:
            return self._changed.wait_for(lambda: self._count <= 0, timeout)

    @contextmanager
    def _counting(self, change: int) -> Iterator[None]:
        self._add(change)
        try:
            yield
        finally:
            self._add(-change)

    def _add(self, change: int) -> None:
        with self._changed:
            self._count += change
            self._changed.notify_all()
