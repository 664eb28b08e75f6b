"""Lets background work give way to questions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Activity:
    """Counts the work that someone is waiting for. Safe across threads."""

    def __init__(self) -> None:
        self._count = 0
        self._changed = threading.Condition()

    @contextmanager
    def foreground(self) -> Iterator[None]:
        with self._changed:
            self._count += 1
        try:
            yield
        finally:
            with self._changed:
                self._count -= 1
                self._changed.notify_all()

    def wait_until_quiet(self, timeout: float) -> bool:
        """Block until nobody is waiting. The timeout keeps a busy server from starving its jobs."""
        with self._changed:
            return self._changed.wait_for(lambda: self._count == 0, timeout)
