"""The shared database's connections and locking."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import ArgumentError

from footnoter.core.errors import FootnoterError

# Any number that other users of the database are unlikely to lock.
_WRITERS = 0x466F6F74
# A process that freezes in a transaction must not hold up the others for ever.
_IMPATIENT = "set_config('idle_in_transaction_session_timeout', '60s', true)"
_LOCK_ALL = sa.text(f"SELECT {_IMPATIENT}, pg_advisory_xact_lock({_WRITERS})")
_LOCK_ONE = sa.text(
    f"SELECT {_IMPATIENT}, pg_advisory_xact_lock_shared({_WRITERS}),"
    f" pg_advisory_xact_lock({_WRITERS}, hashtext(:only))"
)


class Postgres:
    fix = "Check that Postgres is running, and FOOTNOTER_DATABASE_URL."

    def __init__(self, address: str) -> None:
        url = _parse(address)
        self.name = f"The database {url.database} at {url.host or 'localhost'}"
        self.engine = sa.create_engine(
            url,
            connect_args={"connect_timeout": 5, "keepalives_idle": 30},
            pool_size=8,
            max_overflow=12,
            pool_pre_ping=True,
        )
        # A reader sees one moment, as on SQLite.
        self._reading_engine = self.engine.execution_options(isolation_level="REPEATABLE READ")

    def reading(self) -> Connection:
        return self._reading_engine.connect()

    @contextmanager
    def writing(self, only: str | None) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            if only is None:
                connection.execute(_LOCK_ALL)
            else:
                connection.execute(_LOCK_ONE, {"only": only})
            yield connection

    def erase_deleted(self) -> None:
        """Postgres reuses the space of deleted rows in its own time."""


def _parse(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.drivername.partition("+")[0] not in ("postgres", "postgresql"):
        raise FootnoterError(
            "invalid_setting",
            "FOOTNOTER_DATABASE_URL must look like postgresql://user:password@host:5432/name. Unset it for SQLite.",
        )
    return url.set(drivername="postgresql+psycopg")
