"""Whether this process should be sent work."""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future

from sqlalchemy import text

from footnoter.store.database import Database

_PATIENCE_SECONDS = 2.0

logger = logging.getLogger(__name__)


def reach_database(database: Database) -> None:
    with database.reading() as connection:
        connection.execute(text("SELECT version_num FROM alembic_version"))


class Readiness:
    """Each check is a blocking function that raises when its part doesn't work."""

    def __init__(
        self,
        checks: Mapping[str, Callable[[], object]],
        is_draining: Callable[[], bool] = lambda: False,
        patience: float = _PATIENCE_SECONDS,
    ) -> None:
        self._checks = checks
        self._is_draining = is_draining
        self._patience = patience
        self._attempts: dict[str, asyncio.Future[str | None]] = {}
        self._failing: set[str] = set()

    async def faults(self) -> list[str]:
        """`draining`, or the names of the checks that fail. The reasons go to the log."""
        if self._is_draining():
            return ["draining"]
        attempts = {name: self._attempt(name) for name in self._checks}
        await asyncio.wait(attempts.values(), timeout=self._patience)
        reasons = {
            name: attempt.result() if attempt.done() else f"no answer in {self._patience:g} s"
            for name, attempt in attempts.items()
        }
        failing = [name for name, reason in reasons.items() if reason]
        for name in set(failing) - self._failing:
            logger.warning("Not ready: the %s check failed (%s)", name, reasons[name])
        self._failing = set(failing)
        return failing

    def _attempt(self, name: str) -> asyncio.Future[str | None]:
        """Probes share the attempt under way, so a check that hangs holds one thread however many ask."""
        if name not in self._attempts or self._attempts[name].done():
            outcome: Future[str | None] = Future()
            outcome.set_running_or_notify_cancel()
            # Not the loop's pool: that may be busy, and exit waits for it.
            threading.Thread(target=_run, args=(self._checks[name], outcome), daemon=True).start()
            self._attempts[name] = asyncio.wrap_future(outcome)
        return self._attempts[name]


def _run(check: Callable[[], object], outcome: Future[str | None]) -> None:
    try:
        check()
    except Exception as error:
        outcome.set_result(f"{type(error).__name__}: {error}")
    else:
        outcome.set_result(None)
