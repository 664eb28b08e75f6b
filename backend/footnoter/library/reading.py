"""The job that turns a stored file into pages, passages and keywords."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from footnoter.core.errors import FootnoterError
from footnoter.core.pages import Page
from footnoter.jobs import JobInterruptedError
from footnoter.jobs.failures import is_passing
from footnoter.library.backlog import backlog, no_text
from footnoter.library.catalog import Catalog
from footnoter.library.config import LibraryConfig
from footnoter.library.fetching import file_of
from footnoter.library.passages import cut_passages
from footnoter.library.workers import ReaderCrashedError, WorkerPool
from footnoter.store import documents as stored
from footnoter.store import keywords
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow
from footnoter.store.files import FileStore

logger = logging.getLogger(__name__)

STORAGE_FAILED = {
    "code": "storage_failed",
    "detail": "The text could not be stored. Check the disk's free space and the log, then upload again.",
}

_WORTH_SHARING_BYTES = 100_000


@dataclass(frozen=True)
class Text:
    pages: list[Page]
    title: str = ""
    warnings: list[str] = field(default_factory=list)


class Reader:
    def __init__(
        self,
        database: Database,
        files: FileStore,
        catalog: Catalog,
        workers: WorkerPool,
        spare: WorkerPool,
        config: LibraryConfig,
        require_held: Callable[[], None],
    ) -> None:
        self._database = database
        self._files = files
        self._catalog = catalog
        self._workers = workers
        self._spare = spare
        self._spare_is_free = threading.Lock()
        self._config = config
        self._require_held = require_held
        self._in_progress: dict[str, threading.Event] = {}

    def read(self, document_id: str) -> None:
        abandon = self._in_progress[document_id] = threading.Event()
        try:
            with self._database.reading() as connection:
                row = stored.get(connection, document_id)
            if row and row.status == "reading":
                self._read(row, abandon)
                self._catalog.changed(row.owner, row.id)
        finally:
            del self._in_progress[document_id]

    def give_up(self, document_id: str) -> None:
        with self._database.reading() as connection:
            row = stored.get(connection, document_id)
        if row:
            self._fail(row, ReaderCrashedError())
            self._catalog.changed(row.owner, row.id)

    def abandon(self, document_id: str) -> None:
        """Free the worker that is reading a deleted document."""
        if event := self._in_progress.get(document_id):
            event.set()

    def text(self, row: DocumentRow, abandon: threading.Event) -> Text:
        """The quick reading, whose pages say which of them need a slower one."""
        try:
            return self._text(row, abandon)
        except ReaderCrashedError:
            # The fault may not be the file's: a reader can be killed from outside.
            return self._text(row, abandon)

    def _text(self, row: DocumentRow, abandon: threading.Event) -> Text:
        with file_of(self._files, row.id, abandon) as path:
            if row.is_image:
                limit = self._config.max_pages
                count = self._workers.call("ocr.pictures.count_pages", abandon, path=path, max_pages=limit)
                return Text([Page(needs="ocr")] * count)
            return (self._pdf if row.is_pdf else self._other_format)(row, path, abandon)

    def _read(self, row: DocumentRow, abandon: threading.Event) -> None:
        try:
            self._store(row, self.text(row, abandon))
        except JobInterruptedError:
            if not abandon.is_set():
                raise
        except Exception as error:
            if is_passing(error):
                raise
            if not isinstance(error, FootnoterError):
                logger.exception("Could not store the text of document %s.", row.id)
            self._fail(row, error if isinstance(error, FootnoterError) else FootnoterError(**STORAGE_FAILED))

    def _pdf(self, row: DocumentRow, path: str, abandon: threading.Event) -> Text:
        pages = self._pages(path, row.size, abandon)
        sound = [index for index, page in enumerate(pages) if not page.damaged]
        if not sound:
            raise FootnoterError("unreadable", "Every page of this PDF is damaged. Export it again.")
        first = next((index for index in sound if pages[index].text), sound[0])
        return Text(pages, self._workers.call("pdf.text.title", abandon, path=path, first_page=first))

    def _other_format(self, row: DocumentRow, path: str, abandon: threading.Event) -> Text:
        read = self._workers.call(
            "formats.reader.read",
            abandon,
            path=path,
            media_type=row.media_type,
            filename=row.filename,
            max_pages=self._config.max_pages,
            max_unpacked_mb=self._config.max_unpacked_mb,
        )
        return Text(list(map(stored.as_page, read["pages"])), read["title"], read["warnings"])

    def _pages(self, path: str, size: int, abandon: threading.Event) -> list[Page]:
        """A long file shares its pages with the spare worker, unless another file has that."""

        def read(workers: WorkerPool, first: int, step: int) -> list[Page]:
            pages = workers.call(
                "pdf.text.read", abandon, path=path, max_pages=self._config.max_pages, first=first, step=step
            )
            return list(map(stored.as_page, pages))

        if size < _WORTH_SHARING_BYTES or not self._spare_is_free.acquire(blocking=False):
            return read(self._workers, 0, 1)
        try:
            with ThreadPoolExecutor(1) as thread:
                sharing = thread.submit(read, self._spare, 1, 2)
                even, odd = read(self._workers, 0, 2), sharing.result()
        finally:
            self._spare_is_free.release()
        return [(odd if index % 2 else even)[index // 2] for index in range(len(even) + len(odd))]

    def _store(self, row: DocumentRow, read: Text) -> None:
        pages = read.pages
        cuts = cut_passages(pages)
        scans = [n for n, page in enumerate(pages, 1) if page.needs == "ocr"]
        layout = [n for n, page in enumerate(pages, 1) if page.needs == "layout"]
        ocr, skipped = (scans, []) if self._config.ocr else ([], scans)
        if not (cuts or ocr or layout):
            raise no_text(row, bool(skipped))
        empty = [n for n, page in enumerate(pages, 1) if not (page.text or page.needs)]
        with self._database.writing() as connection:
            if stored.get(connection, row.id) != row:
                return
            if ids := stored.insert_text(connection, row, pages, cuts):
                passages = (pages[cut.page - 1].text[cut.start : cut.end] for cut in cuts)
                keywords.add(connection, row.owner, zip(ids, cuts, passages, strict=True))
            stored.update(
                connection,
                row.id,
                status="searchable",
                title=read.title,
                warnings=read.warnings,
                pages=len(pages),
                characters=sum(len(page.text) for page in pages),
                unreadable_pages=empty if row.is_pdf else [],
                skipped_pages=skipped,
                **backlog(ocr, layout),
            )

    def _fail(self, row: DocumentRow, error: FootnoterError) -> None:
        self._require_held()
        with self._database.writing() as connection:
            if row.status == "reading" and stored.get(connection, row.id) == row:
                problem = {"code": error.code, "detail": error.detail}
                stored.update(connection, row.id, status="failed", error=problem)
