import errno
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy as sa

from footnoter.store.faults import refuse_while_unreachable, storage_fault


@pytest.mark.parametrize(
    ("cause", "code"),
    [
        (OSError(errno.ENOSPC, "No space left"), "storage_failed"),
        (psycopg.errors.DiskFull(), "storage_failed"),
        (psycopg.errors.AdminShutdown(), "database_unavailable"),
        (psycopg.OperationalError("connection refused"), "database_unavailable"),
        (psycopg.errors.ProgramLimitExceeded(), None),
        (psycopg.errors.UniqueViolation(), None),
        (sqlite3.OperationalError("no such table"), None),
        (FileNotFoundError(errno.ENOENT, "gone"), None),
    ],
)
def test_only_a_fault_that_will_pass_is_taken_for_one(cause, code):
    error = RuntimeError("wrapped")
    error.__cause__ = cause
    assert getattr(storage_fault(error), "code", None) == code


def test_one_caller_at_a_time_waits_for_a_database_that_never_answers():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        engine = sa.create_engine(
            f"postgresql+psycopg://ann@127.0.0.1:{silent.getsockname()[1]}/x?connect_timeout=2"
        )
        refuse_while_unreachable(engine)

        def failure(_):
            with pytest.raises(sa.exc.OperationalError) as raised:
                engine.connect()
            assert storage_fault(raised.value).code == "database_unavailable"
            return str(raised.value)

        failure(0)
        with ThreadPoolExecutor(4) as pool:
            assert sum("the last attempt" in message for message in pool.map(failure, range(4))) == 3
