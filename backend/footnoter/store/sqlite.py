"""The embedded database's connections and locking."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, event

from footnoter.store.values import create_engine


def _configure(connection: Any, _: object) -> None:
    # The driver's own transactions leave out schema changes, so `_begin` takes over.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")


def _begin(connection: Connection) -> None:
    # A writer takes its lock up front. One that read first would fail at once if another process wrote meanwhile.
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        # This one touches no file and can't fail, and SQLAlchemy would spend as long on it as on the query.
        connection.connection.execute("BEGIN")


class Sqlite:
    fix = "Restore it from a copy, or set FOOTNOTER_DATA_DIR."

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        url = URL.create("sqlite", database=str(path))
        self.engine = create_engine(url, connect_args={"timeout": 60}, pool_size=8, max_overflow=32)
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        # SQLite has one writer, and its own waiting is a slow poll.
        self._writer = threading.Lock()
        self._writing_engine = self.engine.execution_options(writes=True)

    def reading(self) -> Connection:
        return self.engine.connect()

    @contextmanager
    def writing(self, only: str | None) -> Iterator[Connection]:
        with self._writer, self._writing_engine.begin() as connection:
            yield connection

    def erase_deleted(self) -> None:
        """Empty the write-ahead log, which still holds deleted rows."""
        with self._writer:
            connection = self.engine.raw_connection()
            try:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                connection.close()
