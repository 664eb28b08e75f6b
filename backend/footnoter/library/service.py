"""The library as the server and the command line use it."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Literal

from sqlalchemy import Connection

from footnoter.core.activity import Activity
from footnoter.core.documents import Document, Library
from footnoter.core.errors import FootnoterError, TryLater
from footnoter.core.model import Reranker
from footnoter.jobs import JobInterruptedError, Jobs
from footnoter.jobs.failures import is_passing
from footnoter.library import dropped
from footnoter.library.background import BackgroundReader
from footnoter.library.catalog import Catalog, describe
from footnoter.library.config import LibraryConfig
from footnoter.library.embedding import LoadingEmbedder, VectorBuilder
from footnoter.library.pipeline import Pipeline
from footnoter.library.publishing import OnRevise, Publisher
from footnoter.library.reading import Reader
from footnoter.library.search import Searcher
from footnoter.library.shelving import RequireRoom, Shelver
from footnoter.library.slow_pages import SlowReader
from footnoter.library.view import LibraryView
from footnoter.library.workers import WorkerPool
from footnoter.store import documents as stored
from footnoter.store.database import LOCAL_OWNER, Database
from footnoter.store.documents import DocumentRow
from footnoter.store.file_upkeep import FileUpkeep
from footnoter.store.notices import Notices
from footnoter.store.vectors import VectorIndex

__all__ = ["LibraryConfig", "LibraryService", "Wait"]

logger = logging.getLogger(__name__)

Wait = Literal["none", "searchable", "ready"]

_LOCATE_TIMEOUT_SECONDS = 5
_RELAUNCH_SECONDS = 5
# A notice of another process's work can be lost.
_RECHECK_SECONDS = 1
_MOST_SETBACKS = 3
# Long enough for the only worker to be restarted.
_UNATTENDED_SECONDS = 20
_NO_WORKER = (
    "No worker is running, so reading and the other jobs wait. Start `footnoter worker`, or a server without "
    "FOOTNOTER_RUN_JOBS=false."
)
_DELETED = "document-deleted"
_OWNER_REMOVED = "owner-removed"
# Importing DBOS holds the interpreter for over a second, so the server gets to start first.
# An upload does not wait for this.
_HEAD_START_SECONDS = 1.5


def _shutting_down() -> FootnoterError:
    return FootnoterError("shutting_down", "Footnoter is stopping. Upload the file again once it is back.")


class LibraryService:
    def __init__(
        self,
        config: LibraryConfig,
        database: Database,
        embedder: LoadingEmbedder | None,
        activity: Activity,
        on_delete: Callable[[Connection, str], object],
        reranker: Reranker | None = None,
        on_revise: OnRevise | None = None,
        jobs: Jobs | None = None,
        require_room: RequireRoom | None = None,
        storage: FileUpkeep | None = None,
        notices: Notices | None = None,
    ) -> None:
        """Whoever gives `jobs` stops them before closing the library, and closes them after it."""
        self._notices = notices or Notices(database)
        self._config = config
        self._database = database
        self._storage = storage or FileUpkeep.in_folder(database, config.data_dir)
        self._files = self._storage.files
        vectors = self._vectors = VectorIndex(database)
        self._catalog = Catalog(database, vectors, self._notices)
        self._searcher = Searcher(database, vectors, embedder, reranker)
        self._parsers = WorkerPool(config.parse_workers, config.parse_timeout_seconds, config.parse_memory_mb)
        self._spare = WorkerPool(1, config.parse_timeout_seconds, config.parse_memory_mb)
        # Its own worker, so that an answer never waits behind a long parse.
        self._locators = WorkerPool(1, _LOCATE_TIMEOUT_SECONDS, config.parse_memory_mb, urgent=True)
        self._shelver = Shelver(
            config, database, self._storage, self._catalog, self._parsers, on_delete, require_room
        )
        self._jobs = jobs or Jobs.in_folder(config.data_dir)
        self._owns_jobs = jobs is None
        self._reader = Reader(
            database, self._files, self._catalog, self._parsers, self._spare, config, self._jobs.require_held
        )
        self._builder = VectorBuilder(database, self._catalog, embedder, activity, self._jobs.stopping)
        self._background = BackgroundReader(
            database,
            self._catalog,
            self._reader,
            SlowReader(config, database, self._files),
            Publisher(database, self._catalog, vectors, on_revise),
            activity,
            self._jobs,
        )
        self._pipeline = Pipeline(
            database, self._catalog, self._jobs, self._reader, self._background, self._builder, self._warm
        )
        self._pipeline.register(config.parse_workers)
        self._notices.subscribe(_DELETED, self._on_deleted_elsewhere)
        self._notices.subscribe(_OWNER_REMOVED, self._on_removed_elsewhere)
        # Uploads may queue for a worker, and must not use up the threads that questions run in.
        self._intake = ThreadPoolExecutor(8, thread_name_prefix="upload")
        self._answering = True
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self, answering: bool = True) -> None:
        """A library that is not `answering` only does jobs."""
        self._answering = answering
        await asyncio.to_thread(self._storage.start)
        await asyncio.to_thread(self._database.erase_deleted)
        if self._jobs.takes == "all" and self._config.ocr:
            await asyncio.to_thread(self._background.take_up_skipped)
        if self._jobs.takes != "own":
            self._in_background(self._resume)
        if self._jobs.takes == "none":
            self._in_background(self._warn_while_unattended)
        if answering and self._jobs.takes != "own":
            self._in_background(lambda: dropped.take_in(self._config.data_dir, self._add_dropped))

    async def aclose(self) -> None:
        if self._owns_jobs:
            self._jobs.stop()
        self._catalog.wake_watchers()
        for task in self._tasks:
            task.cancel()
        for close in (
            self._parsers.close,
            self._spare.close,
            self._locators.close,
            self._background.slow.close,
            self._intake.shutdown,
            self._storage.close,
        ):
            await asyncio.to_thread(close)
        if self._owns_jobs:
            await asyncio.to_thread(self._jobs.close)
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def add(
        self,
        owner: str,
        filename: str,
        stream: BinaryIO,
        password: str | None = None,
        wait: Wait = "searchable",
    ) -> Document:
        """Return once the document has reached `wait`. Reading goes on if the caller is cancelled."""
        if self._jobs.stopping.is_set():
            raise _shutting_down()
        admission = self._intake.submit(self._admit, owner, filename, stream, password)
        try:
            row = await asyncio.wrap_future(admission)
        except asyncio.CancelledError:
            admission.add_done_callback(self._release_unwatched)
            raise
        except JobInterruptedError:
            raise _shutting_down() from None
        except OSError as error:
            detail = f"The file could not be stored ({error.strerror}). Check the data folder and its disk."
            raise TryLater("storage_failed", detail, 30) from error
        problem = None
        try:
            document = describe(row) if wait == "none" else await self._reached(row, wait)
            if problem := document.error:
                raise FootnoterError(problem.code, problem.detail)
            return document
        finally:
            await asyncio.to_thread(self._shelver.release, row, problem is not None)

    async def list(
        self, owner: str, limit: int = 100, cursor: str | None = None
    ) -> tuple[list[Document], str | None]:
        """Oldest first, with the cursor of the next page."""
        after = _position(cursor) if cursor else None
        rows = await self._database.read(lambda c: stored.of_owner(c, owner, after, limit + 1))
        shown = rows[:limit]
        following = f"{shown[-1].uploaded_at!r}_{shown[-1].id}" if 0 < limit < len(rows) else None
        return [describe(row) for row in shown], following

    async def resolve(self, owner: str, id_or_name: str) -> Document:
        return await self._catalog.resolve(owner, id_or_name)

    async def delete(self, owner: str, document_id: str) -> None:
        await self._catalog.get(owner, document_id)
        await asyncio.to_thread(self._delete, document_id)

    def forget_owner(self, owner: str, document_ids: Sequence[str]) -> None:
        """Lets go of what is held in memory for an owner whose rows were erased. Blocks."""
        self._on_removed_elsewhere(owner)
        self._notices.tell(_OWNER_REMOVED, owner)
        for document_id in document_ids:
            self._reader.abandon(document_id)
            self._background.abandon(document_id)

    async def original(self, owner: str, document_id: str) -> Path:
        await self._catalog.get(owner, document_id)
        return await asyncio.to_thread(self._files.fetch, document_id, viewable=False)

    async def viewable(self, owner: str, document_id: str) -> Path:
        """A copy that opens without a password."""
        await self._catalog.get(owner, document_id)
        return await asyncio.to_thread(self._files.fetch, document_id)

    async def page_text(self, owner: str, document_id: str, page: int) -> str:
        document = await self._catalog.get(owner, document_id)
        if not 1 <= page <= document.pages:
            has = (
                f"has pages 1 to {document.pages}"
                if document.pages
                else f"is {document.status!r}, not yet read"
            )
            raise FootnoterError("unknown_page", f"There is no page {page}: {document.filename} {has}.")
        return await self._database.read(lambda c: stored.page_text(c, owner, document_id, page)) or ""

    def view(self, owner: str) -> Library:
        return LibraryView(owner, self._database, self._files, self._catalog, self._searcher, self._locators)

    def _admit(self, owner: str, filename: str, stream: BinaryIO, password: str | None) -> DocumentRow:
        if self._jobs.takes != "none":
            self._parsers.warm()
        self._jobs.launch()
        row = self._shelver.admit(owner, filename, stream, password)
        # A command can't count on anyone to find what is left to do for a document that it has sent again.
        if row.status == "reading" or self._jobs.takes == "own":
            self._pipeline.carry_on(row)
        return row

    def _release_unwatched(self, admission: Future[DocumentRow]) -> None:
        if not admission.cancelled() and admission.exception() is None:
            self._shelver.release(admission.result(), refused=False)

    def _warm(self) -> None:
        if self._answering:
            self._locators.warm()

    def _on_deleted_elsewhere(self, document_id: str | None) -> None:
        if document_id:
            self._reader.abandon(document_id)
            self._background.abandon(document_id)
            # Closes the files that it holds open, without making the listener wait for an answer's call.
            self._locators.rest()

    def _on_removed_elsewhere(self, owner: str | None) -> None:
        if owner:
            self._catalog.forget(owner)
            self._vectors.forget(owner)
            self._locators.rest()

    def _delete(self, document_id: str) -> None:
        path = str(self._files.viewable(document_id))
        self._shelver.remove(document_id)
        self._notices.tell(_DELETED, document_id)
        self._reader.abandon(document_id)
        self._background.abandon(document_id)
        with suppress(FootnoterError, JobInterruptedError):
            self._locators.call("forget", path=path)

    async def _reached(self, row: DocumentRow, wait: Wait) -> Document:
        attended_at = time.monotonic()
        with self._catalog.watch(row.id) as watch:
            while True:
                watch.changed.clear()
                document = await self._catalog.find(row.owner, row.id)
                if document is None:
                    raise FootnoterError(
                        "unknown_document", "The document was deleted while it was being read."
                    )
                if document.status in (wait, "ready", "failed"):
                    return document
                if self._jobs.stopping.is_set():
                    raise _shutting_down()
                if watch.setbacks >= _MOST_SETBACKS:
                    raise FootnoterError(
                        "storage_failed",
                        "The file is stored, but its text can't be yet. Check the database and the disk's "
                        "free space. Reading then goes on by itself.",
                    )
                if self._jobs.takes != "none" or not await asyncio.to_thread(self._jobs.is_unattended):
                    attended_at = time.monotonic()
                elif time.monotonic() - attended_at > _UNATTENDED_SECONDS:
                    raise TryLater(
                        "no_worker", f"The file is stored, and waits. {_NO_WORKER}", _UNATTENDED_SECONDS
                    )
                with suppress(TimeoutError):
                    async with asyncio.timeout(_RECHECK_SECONDS):
                        await watch.changed.wait()

    async def _add_dropped(self, filename: str, stream: BinaryIO) -> Document:
        return await self.add(LOCAL_OWNER, filename, stream)

    async def _resume(self) -> None:
        while True:
            try:
                return await asyncio.to_thread(self._launch)
            except Exception as error:
                if not is_passing(error):
                    raise
                logger.warning("Could not start the jobs (%s). Trying again.", type(error).__name__)
                await asyncio.sleep(_RELAUNCH_SECONDS)

    async def _warn_while_unattended(self) -> None:
        warned = False
        while True:
            await asyncio.sleep(_UNATTENDED_SECONDS)
            try:
                unattended = await asyncio.to_thread(self._jobs.is_unattended)
            except Exception as error:
                if not is_passing(error):
                    raise
                continue
            if unattended and not warned:
                logger.warning(_NO_WORKER)
            warned = unattended

    def _launch(self) -> None:
        self._jobs.launch()
        if self._jobs.takes == "all":
            self._parsers.warm()
            self._spare.warm()
        with self._database.reading() as connection:
            has_documents = bool(stored.find(connection, limit=1))
        if has_documents:
            self._warm()

    def _in_background(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            await asyncio.sleep(_HEAD_START_SECONDS)
            try:
                await work()
            except Exception:
                logger.exception("The library's background work stopped.")

        self._tasks.append(asyncio.create_task(run()))


def _position(cursor: str) -> tuple[float, str]:
    moment, _, document_id = cursor.partition("_")
    with suppress(ValueError):
        if math.isfinite(float(moment)) and document_id and document_id.isascii():
            return float(moment), document_id
    raise FootnoterError("invalid_cursor", "That cursor is not one the list gave. Start again without it.")
