"""Opens the database, brings it up to date and runs transactions off the event loop."""

import asyncio
import importlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, MetaData, Table
from sqlalchemy.exc import DatabaseError

from footnoter.core.computing import compute
from footnoter.core.errors import FootnoterError
from footnoter.store.faults import refuse_while_unreachable, report_faults
from footnoter.store.postgres import Postgres
from footnoter.store.sqlite import Sqlite

T = TypeVar("T")

metadata = MetaData()

# The owner of every row while accounts are off.
LOCAL_OWNER = "local"
# The owner of rows that belong to the server itself.
NOBODY = ""


class Database:
    """SQLite at a path, or Postgres at a URL."""

    def __init__(self, location: Path | str) -> None:
        self._kind = Sqlite(location) if isinstance(location, Path) else Postgres(location)
        self.engine = self._kind.engine
        report_faults(self.engine)
        # Whether other processes serve from it too.
        self.is_shared = isinstance(self._kind, Postgres)
        if self.is_shared:
            refuse_while_unreachable(self.engine)
        # Writers that wait for their turn would otherwise use up the threads that readers need.
        self._writers = ThreadPoolExecutor(None if self.is_shared else 1, thread_name_prefix="writing")

    def migrate(self, revision: str = "head") -> None:
        config = _migrations()
        try:
            with self.writing() as connection:
                if isinstance(self._kind, Postgres):
                    self._kind.require_fit(connection)
                config.attributes["connection"] = connection
                command.upgrade(config, revision)
        except CommandError as error:
            raise FootnoterError(
                "unknown_data_format",
                f"This data was written by a newer Footnoter ({error}). Upgrade Footnoter to open it.",
            ) from error
        except DatabaseError as error:
            raise FootnoterError(
                "storage_failed",
                f"{self._kind.name} can't be opened ({error.orig}). {self._kind.fix}",
            ) from error

    def reading(self) -> AbstractContextManager[Connection]:
        return self._kind.reading()

    def writing(self, only: str | None = None) -> AbstractContextManager[Connection]:
        """Writers take turns, so one may read and then write.

        `only` names the one thing that this writer changes. On Postgres it then runs beside those who name another.
        """
        return self._kind.writing(only)

    async def read(self, work: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.reading() as connection:
                return work(connection)

        return await asyncio.to_thread(run)

    async def glance(self, work: Callable[[Connection], T]) -> T:
        """For a few rows by their key. SQLite's readers never wait, and a thread would cost more than the query."""
        if self.is_shared:
            return await self.read(work)
        with self.reading() as connection:
            return work(connection)

    async def write(self, work: Callable[[Connection], T], only: str | None = None) -> T:
        def run() -> T:
            with self.writing(only) as connection:
                return work(connection)

        return await compute(run, self._writers)

    def erase_deleted(self) -> None:
        self._kind.erase_deleted()

    def close(self) -> None:
        self._writers.shutdown()
        self.engine.dispose()


def revisions() -> list[str]:
    """Every schema that this release knows, oldest first."""
    return [script.revision for script in ScriptDirectory.from_config(_migrations()).walk_revisions()][::-1]


def _migrations() -> Config:
    config = Config()
    location = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", location.replace("%", "%%"))
    return config


def insert_or(connection: Connection, table: Table) -> Any:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`, on SQLite and Postgres alike."""
    return importlib.import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
