"""How long a client is kept waiting on a run while its storage is failing."""

import time

from footnoter.core.errors import TryLater
from footnoter.store.faults import DATABASE_UNAVAILABLE, DISK_FULL

# Long enough for a database to restart. A full disk seldom mends by itself.
_PATIENCE_SECONDS = {DATABASE_UNAVAILABLE: 30, DISK_FULL: 2}


class Outage:
    def __init__(self) -> None:
        self._began: float | None = None
        # Set once it has lasted so long that followers are told.
        self.overdue: TryLater | None = None

    def note(self, fault: TryLater) -> bool:
        """Returns whether it has just begun."""
        now, is_new = time.monotonic(), self._began is None
        self._began = self._began or now
        if now - self._began >= _PATIENCE_SECONDS[fault.code]:
            self.overdue = fault
        return is_new

    def end(self) -> None:
        self._began = self.overdue = None


def stalled(run_id: str, cause: TryLater) -> TryLater:
    detail = f"{cause.detail} The run is kept and will go on: follow it at /runs/{run_id}/events."
    return TryLater(cause.code, detail, cause.seconds)


def shutting_down() -> TryLater:
    return TryLater("shutting_down", "This server is stopping. Try again shortly.", 1)
