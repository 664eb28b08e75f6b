"""Has workers read the pages that need OCR or a look at their layout. A bad page costs only itself."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from footnoter.core.documents import Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.pages import Page
from footnoter.library.config import LibraryConfig
from footnoter.library.fetching import file_of
from footnoter.library.workers import WorkerPool
from footnoter.store import documents as stored
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow
from footnoter.store.drafts import Draft
from footnoter.store.files import FileStore

logger = logging.getLogger(__name__)

_SMALLEST_LAYOUT_BATCH = 16
# Opening a file for its layout walks all its pages, so a longer one is read in larger batches.
_MOST_LAYOUT_BATCHES = 50
# Loading OCR takes as long as reading a page, and scans often come one after another.
_IDLE_SECONDS = 30


def ocr_workers(config: LibraryConfig) -> WorkerPool:
    # A worker that holds the models is large from the start, and slow to replace.
    memory_mb = config.parse_memory_mb
    return WorkerPool(1, config.parse_timeout_seconds, memory_mb, retire_above_mb=memory_mb // 2)


class SlowReader:
    def __init__(self, config: LibraryConfig, database: Database, files: FileStore) -> None:
        self._ocr_is_on = config.ocr
        self._database = database
        self._files = files
        self._ocr = ocr_workers(config)
        self._layout = WorkerPool(1, config.parse_timeout_seconds, config.parse_memory_mb)
        self._resting: threading.Timer | None = None

    def by_ocr(self, row: DocumentRow, waiting: Sequence[int], abandon: threading.Event) -> dict[int, Draft]:
        """The first waiting page, or all of them if OCR can't be run."""
        if not self._ocr_is_on:
            return dict.fromkeys(waiting, Draft(outcome="skipped"))
        number = waiting[0]
        old = self._stored(row, number)
        try:
            with file_of(self._files, row.id, abandon) as path:
                read = self._recognise(abandon, path=path, is_pdf=row.is_pdf, number=number, trusted=old.text)
        except FootnoterError as error:
            logger.warning("OCR failed on page %d of document %s: %s", number, row.id, error)
            if error.code == "ocr_unavailable":
                problem = Problem(code="no_text", detail=f"This file needs OCR. {error.detail}")
                return dict.fromkeys(waiting, Draft(outcome="skipped", problem=problem))
            return {
                number: Draft(outcome="unreadable", problem=Problem(code=error.code, detail=error.detail))
            }
        page = _with_structure_of(old, stored.as_page(read["page"])) if read["page"] else None
        return {number: Draft(page, read["words"] or None, "unreadable" if read["unclear"] else "read")}

    def by_layout(
        self, row: DocumentRow, waiting: Sequence[int], abandon: threading.Event
    ) -> dict[int, Draft]:
        """A batch of the waiting pages. One that fails keeps the text of its first reading."""
        numbers = list(waiting[: max(_SMALLEST_LAYOUT_BATCH, row.pages // _MOST_LAYOUT_BATCHES)])
        try:
            with file_of(self._files, row.id, abandon) as path:
                read = self._layout.call("pdf.layout.read", abandon, path=path, numbers=numbers)
        except FootnoterError as error:
            if len(numbers) > 1:
                return {n: self.by_layout(row, [n], abandon)[n] for n in numbers}
            logger.warning("Could not read the layout of page %d of document %s: %s", *numbers, row.id, error)
            return {numbers[0]: Draft()}
        return {n: _layout_draft(stored.as_page(page)) for n, page in zip(numbers, read, strict=True)}

    def rest_soon(self) -> None:
        """Give back the workers' memory, unless they are busy again by then."""
        if self._resting:
            self._resting.cancel()
        self._resting = threading.Timer(_IDLE_SECONDS, self._rest)
        self._resting.daemon = True
        self._resting.start()

    def _rest(self) -> None:
        self._ocr.rest()
        self._layout.rest()

    def close(self) -> None:
        self._ocr.close()
        self._layout.close()

    def _recognise(self, abandon: threading.Event, **page: object) -> Any:
        try:
            return self._ocr.call("ocr.reader.read", abandon, **page)
        except FootnoterError as error:
            if error.code not in ("unreadable", "parse_out_of_memory"):
                raise
        # The fault may be the worker's: killed from outside, or grown large on earlier pages.
        return self._ocr.call("ocr.reader.read", abandon, **page)

    def _stored(self, row: DocumentRow, number: int) -> Page:
        with self._database.reading() as connection:
            return stored.page(connection, row.owner, row.id, number) or Page()


def _layout_draft(page: Page) -> Draft:
    if page.needs == "ocr":
        return Draft(page)
    return Draft(replace(page, needs=None) if page.text else None)


def _with_structure_of(old: Page, new: Page) -> Page:
    """A page's label and its place in the outline come from the file, not from the picture."""
    outline = [replace(each, start=max(0, new.text.find(each.title))) for each in old.headings]
    return replace(new, label=old.label, headings=sorted(outline, key=lambda h: h.start) or new.headings)
