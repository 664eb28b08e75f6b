"""Erases the data of removed users.

Removing an account leaves a note in the database. A server acts on it, so that it can first stop that user's
runs, and the erasing is a job. The note goes last, so a crash midway is made good.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field

from footnoter.accounts.config import AccountsConfig
from footnoter.jobs import Jobs
from footnoter.jobs.failures import is_passing
from footnoter.store import accounts as store
from footnoter.store import documents, owners, placement
from footnoter.store.database import Database
from footnoter.store.files import FileStore

logger = logging.getLogger(__name__)

REMOVAL_JOB = "remove user"

_POLL_SECONDS = 1
_RETRY_SECONDS = 60


def erase(
    config: AccountsConfig,
    database: Database,
    owner: str,
    forget: Callable[[str, Sequence[str]], None] = lambda *_: None,
) -> None:
    """Safe to repeat. `forget` is told the owner and their documents' ids, once the rows are gone."""
    files = FileStore(config.data_dir, config.objects)
    # On a machine that sees other files, the real ones would be left for ever.
    placement.check(database, files)
    with database.reading() as db:
        document_ids = [row.id for row in documents.of_owner(db, owner)]
    # Files go first, since only the rows say whose they are.
    for document_id in document_ids:
        files.remove(document_id)
    config.workspaces.remove(owner)
    for path in config.standalone_databases():
        with closing(Database(path)) as standalone:
            standalone.migrate()
            _erase_rows(standalone, owner)
    _erase_rows(database, owner)
    forget(owner, document_ids)
    with database.writing() as db:
        db.execute(store.removals.delete().filter_by(owner=owner))


def _erase_rows(database: Database, owner: str) -> None:
    with database.writing() as db:
        owners.erase(db, owner, but=[store.removals.name])
    database.erase_deleted()


@dataclass(frozen=True)
class Remover:
    config: AccountsConfig
    database: Database
    stop_runs: Callable[[str], Awaitable[None]]
    forget: Callable[[str, Sequence[str]], None]
    jobs: Jobs | None = None
    _asked_at: dict[str, float] = field(default_factory=dict)

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """On SQLite, has dealt with the removals so far by the time it is entered."""
        leaving = asyncio.Event()

        async def watch(pause: float) -> None:
            while True:
                try:
                    await asyncio.wait_for(leaving.wait(), pause)
                    return
                except TimeoutError:
                    pause = await self._sweep(self.jobs)

        watcher = asyncio.create_task(
            watch(await self._sweep(self.jobs if self.database.is_shared else None))
        )
        try:
            yield
        finally:
            leaving.set()
            await watcher

    async def _sweep(self, jobs: Jobs | None) -> float:
        """Returns the time until the next."""
        try:
            for owner in await self.database.read(store.removed_owners):
                await self.stop_runs(owner)
                if jobs is None:
                    await asyncio.to_thread(erase, self.config, self.database, owner, self.forget)
                elif time.monotonic() - self._asked_at.get(owner, -math.inf) > _RETRY_SECONDS:
                    await asyncio.to_thread(jobs.start, REMOVAL_JOB, owner)
                    self._asked_at[owner] = time.monotonic()
        except Exception as error:
            if jobs and is_passing(error):
                return _POLL_SECONDS
            logger.exception("Could not erase a removed user's data. It is tried again in a minute.")
            return _RETRY_SECONDS
        return _POLL_SECONDS
