"""Opens the database, brings it up to date and runs transactions off the event loop."""

import asyncio
import importlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, MetaData, Table, create_engine, event
from sqlalchemy.exc import DatabaseError

from footnoter.core.errors import FootnoterError

T = TypeVar("T")

metadata = MetaData()

# The owner of every row while accounts are off.
LOCAL_OWNER = "local"
# The owner of rows that belong to the server itself.
NOBODY = ""


def _configure_sqlite(connection: Any, _: object) -> None:
    # The driver's own transactions leave out schema changes, so `begin` below takes over.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")


def _begin(connection: Connection) -> None:
    # A writer takes its lock up front. One that read first would fail at once if another process wrote meanwhile.
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN"
    )


class Database:
    def __init__(self, path: Path) -> None:
        url = URL.create("sqlite", database=str(path))
        self.engine = create_engine(url, connect_args={"timeout": 60}, pool_size=8, max_overflow=32)
        event.listen(self.engine, "connect", _configure_sqlite)
        event.listen(self.engine, "begin", _begin)
        # SQLite has one writer, and its own waiting is a slow poll.
        self._writer = threading.Lock()
        self._writing_engine = self.engine.execution_options(writes=True)

    def migrate(self) -> None:
        config = Config()
        location = str(Path(__file__).with_name("migrations"))
        config.set_main_option("script_location", location.replace("%", "%%"))
        try:
            with self.writing() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError as error:
            raise FootnoterError(
                "unknown_data_format",
                f"This data was written by a newer Footnoter ({error}). Upgrade Footnoter to open it.",
            ) from error
        except DatabaseError as error:
            raise FootnoterError(
                "storage_failed",
                f"{self.engine.url.database} can't be opened ({error.orig}). "
                "Restore it from a copy, or set FOOTNOTER_DATA_DIR.",
            ) from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writer, self._writing_engine.begin() as connection:
            yield connection

    async def read(self, work: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.reading() as connection:
                return work(connection)

        return await asyncio.to_thread(run)

    async def write(self, work: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.writing() as connection:
                return work(connection)

        return await asyncio.to_thread(run)

    def erase_deleted(self) -> None:
        """Empty the write-ahead log, which still holds deleted rows."""
        with self._writer:
            connection = self.engine.raw_connection()
            try:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                connection.close()

    def close(self) -> None:
        self.engine.dispose()


def insert_or(connection: Connection, table: Table) -> Any:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`, on SQLite and Postgres alike."""
    return importlib.import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
