"""Tells a database that is away, or a disk that is full, from a mistake in our own code."""

import errno
import sqlite3
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext

from footnoter.core.errors import TryLater

DATABASE_UNAVAILABLE = "database_unavailable"
DISK_FULL = "storage_failed"

_SQLITE_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_POSTGRES_DISK_FULL = "53100"
# Connection lost, out of resources, shutting down, transaction given up, and read-only after a failover.
_POSTGRES_AWAY = ("08", "53", "57P", "40", "25P03", "25006")
_SLOW_FAILURE_SECONDS = 1

# Called when a query made in this context meets a fault, even if the code that made it carries on.
on_fault: ContextVar[Callable[[], object] | None] = ContextVar("on_fault", default=None)


def storage_fault(error: BaseException | None) -> TryLater | None:
    """What to tell a client, if the error or its cause is such a fault."""
    while error is not None:
        if isinstance(error, TryLater) and error.code in (DATABASE_UNAVAILABLE, DISK_FULL):
            return error
        if _is_full(error):
            detail = "The server can't write to its disk, which may be full. Try again once there is space."
            return TryLater(DISK_FULL, detail, 30)
        if _is_away(error):
            return TryLater(DATABASE_UNAVAILABLE, "The database is not answering. Try again shortly.", 2)
        error = error.__cause__
    return None


def report_faults(engine: sa.Engine) -> None:
    @sa.event.listens_for(engine, "handle_error")
    def report(context: ExceptionContext) -> None:
        # A stale connection that fails its ping is replaced, and nobody notices.
        listener = None if context.is_pre_ping else on_fault.get()
        if listener and storage_fault(context.original_exception):
            listener()


def refuse_while_unreachable(engine: sa.Engine) -> None:
    """Once connecting has timed out, one caller at a time tries again, or every thread would be spent waiting."""
    timed_out, trying = threading.Event(), threading.Lock()

    @sa.event.listens_for(engine, "do_connect")
    def connect(dialect: Any, _: object, arguments: list[Any], options: dict[str, Any]) -> Any:
        is_probe = timed_out.is_set()
        if is_probe and not trying.acquire(blocking=False):
            raise dialect.loaded_dbapi.OperationalError("the last attempt to connect timed out")
        began = time.monotonic()
        try:
            connection = dialect.connect(*arguments, **options)
        except dialect.loaded_dbapi.OperationalError:
            if time.monotonic() - began > _SLOW_FAILURE_SECONDS:
                timed_out.set()
            raise
        finally:
            if is_probe:
                trying.release()
        timed_out.clear()
        return connection


def _is_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return _sqlite_code(error) in _SQLITE_CANNOT_WRITE or _postgres_state(error) == _POSTGRES_DISK_FULL


def _is_away(error: BaseException) -> bool:
    if isinstance(error, sa.exc.TimeoutError) or _sqlite_code(error) == sqlite3.SQLITE_BUSY:
        return True
    if state := _postgres_state(error):
        return state.startswith(_POSTGRES_AWAY)
    # By name, so that the driver is not imported where SQLite is used.
    kinds = {(kind.__module__, kind.__name__) for kind in type(error).__mro__}
    return ("psycopg", "OperationalError") in kinds


def _sqlite_code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _postgres_state(error: BaseException) -> str:
    return getattr(error, "sqlstate", None) or ""
