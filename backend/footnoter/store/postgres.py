"""The shared database's connections and locking."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import ArgumentError, DatabaseError

from footnoter.core.errors import FootnoterError
from footnoter.store.values import create_engine
from footnoter.store.vector_column import HalfVector

# Any number that other users of the database are unlikely to lock.
_WRITERS = 0x466F6F74
# A process that freezes in a transaction must not hold up the others for ever.
_IMPATIENT = "set_config('idle_in_transaction_session_timeout', '60s', true)"
_LOCK_ALL = sa.text(f"SELECT {_IMPATIENT}, pg_advisory_xact_lock({_WRITERS})")
_LOCK_ONE = sa.text(
    f"SELECT {_IMPATIENT}, pg_advisory_xact_lock_shared({_WRITERS}),"
    f" pg_advisory_xact_lock({_WRITERS}, hashtext(:only))"
)
_CONNECTIONS = 16
# A writer that waits for its turn holds a connection. The rest are kept for readers and the lease.
_MOST_WRITERS = 6
_DEFAULTS = {"connect_timeout": "5", "keepalives_idle": "30", "application_name": "footnoter"}


def _configure(connection: Any, _: object) -> None:
    # Compiling a query takes longer than any of ours runs, and a plan suits one word or owner, not all.
    connection.execute("SET jit = off; SET plan_cache_mode = force_custom_plan")
    connection.commit()


class Postgres:
    fix = "Check that Postgres is running, and FOOTNOTER_DATABASE_URL."

    def __init__(self, address: str) -> None:
        url = _parse(address)
        self.name = f"The database {url.database or url.username} at {url.host or 'localhost'}"
        self.engine = create_engine(
            url.update_query_dict({**_DEFAULTS, **url.query, "client_encoding": "utf8"}),
            pool_size=_CONNECTIONS,
            max_overflow=0,
            pool_use_lifo=True,
            pool_pre_ping=True,
        )
        sa.event.listen(self.engine, "connect", _configure)
        self.engine.dialect.ischema_names["halfvec"] = HalfVector  # type: ignore[attr-defined]
        # A reader sees one moment, as on SQLite.
        self._reading_engine = self.engine.execution_options(isolation_level="REPEATABLE READ")
        self._writers = threading.Semaphore(_MOST_WRITERS)

    def require_fit(self, db: Connection) -> None:
        """Turns pgvector on, if it may."""
        if (encoding := db.scalar(sa.text("SHOW server_encoding"))) != "UTF8":
            raise self._unfit(
                f"is in {encoding}, which can't hold every document. Make one with "
                "`createdb --encoding=UTF8 --template=template0`, and name it in FOOTNOTER_DATABASE_URL."
            )
        has_halfvec = sa.text("SELECT to_regtype('halfvec') IS NOT NULL")
        if db.scalar(has_halfvec):
            return
        try:
            db.execute(sa.text("CREATE EXTENSION IF NOT EXISTS vector"))
        except DatabaseError as error:
            raise self._unfit(
                f"lacks pgvector ({str(error.orig).splitlines()[0]}). Install pgvector 0.7 or later on its "
                "server, and have a superuser run `CREATE EXTENSION vector` in this database."
            ) from error
        if not db.scalar(has_halfvec):
            raise self._unfit(
                "has a pgvector before 0.7, or one outside the search_path. Install a later one and run "
                "`ALTER EXTENSION vector UPDATE`, or add its schema to the user's search_path."
            )

    def examine(self) -> str:
        """Says what it is, or raises what a start would. Changes nothing."""
        versions = (
            "SELECT current_setting('server_version'), extversion, has_schema_privilege(current_schema(), 'CREATE')"
            " FROM pg_extension WHERE extname = 'vector'"
        )
        try:
            with self.engine.connect() as db:
                self.require_fit(db)
                server, pgvector, may_create = db.execute(sa.text(versions)).one()
        except DatabaseError as error:
            raise self._unfit(f"can't be opened ({error.orig}). {self.fix}") from error
        if not may_create:
            raise self._unfit("does not let this user make tables. Make the user its owner.")
        return f"{self.name}: Postgres {server}, with pgvector {pgvector}."

    def close(self) -> None:
        self.engine.dispose()

    def reading(self) -> Connection:
        return self._reading_engine.connect()

    @contextmanager
    def writing(self, only: str | None) -> Iterator[Connection]:
        with self._writers, self.engine.begin() as connection:
            if only is None:
                connection.execute(_LOCK_ALL)
            else:
                connection.execute(_LOCK_ONE, {"only": only})
            yield connection

    def erase_deleted(self) -> None:
        """Postgres reuses the space of deleted rows in its own time."""

    def _unfit(self, why: str) -> FootnoterError:
        return FootnoterError("storage_failed", f"{self.name} {why}")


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
    # The rest of such a password would be taken for the host, and so shown in errors.
    if address.count("@") > 1 + (url.username or "").count("@"):
        raise FootnoterError(
            "invalid_setting", "FOOTNOTER_DATABASE_URL has more than one @. In a password, write it as %40."
        )
    return url.set(drivername="postgresql+psycopg")
