"""The job that finishes documents after they are searchable: layout, OCR, and old ones read afresh."""

import logging
import threading
import time
from dataclasses import dataclass, field, replace

from footnoter.core.activity import Activity
from footnoter.core.errors import FootnoterError
from footnoter.jobs import JobInterruptedError, Jobs
from footnoter.jobs.failures import is_passing
from footnoter.library.backlog import OCR_WORK, backlog
from footnoter.library.catalog import Catalog
from footnoter.library.publishing import Publisher
from footnoter.library.reading import STORAGE_FAILED, Reader
from footnoter.library.slow_pages import SlowReader
from footnoter.store import documents as stored
from footnoter.store import drafts
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow
from footnoter.store.drafts import Draft
from footnoter.store.waiting import is_being_quoted

logger = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 10
# An answer that is on its way holds offsets into the text that would be replaced.
_LONGEST_PAUSE_TO_REPLACE_SECONDS = 120
_LONGEST_ANSWER_SECONDS = 900
_POLL_SECONDS = 0.2
# Publishing cuts the whole document again. Held to a share of the time, it keeps the total linear in pages.
_READING_PER_PUBLISHING = 10


@dataclass
class BackgroundReader:
    database: Database
    catalog: Catalog
    reader: Reader
    slow: SlowReader
    publisher: Publisher
    activity: Activity
    jobs: Jobs
    _current: tuple[str, threading.Event] | None = None
    _publish_after: dict[str, float] = field(default_factory=dict)

    def advance(self, document_id: str) -> None:
        """One batch of the document's pages. Nothing is stored if another process has gone on meanwhile."""
        with self.database.reading() as connection:
            row = stored.get(connection, document_id)
        if row and _is_unfinished(row):
            try:
                self._attempt(row)
            finally:
                self.slow.rest_soon()

    def abandon(self, document_id: str) -> None:
        """Free the worker that is reading a deleted document."""
        if (current := self._current) and current[0] == document_id:
            current[1].set()

    def take_up_skipped(self) -> None:
        """Queue the pages that were left while OCR was off."""
        with self.database.writing() as connection:
            for row in stored.with_skipped_pages(connection):
                drafts.clear(connection, row.id)
                waiting = backlog(row.pending_pages + row.skipped_pages, row.layout_pages)
                stored.update(
                    connection, row.id, status="searchable", error=None, skipped_pages=[], **waiting
                )

    def _attempt(self, row: DocumentRow) -> None:
        abandon = threading.Event()
        self._current = row.id, abandon
        try:
            self._give_way(_LONGEST_PAUSE_SECONDS, abandon)
            (self._reread if row.outdated else self._advance)(row, abandon)
        except JobInterruptedError:
            if not abandon.is_set():
                raise
        except Exception as error:
            if is_passing(error):
                raise
            logger.exception("Could not finish reading document %s.", row.id)
            self.give_up(row.id)

    def _reread(self, row: DocumentRow, abandon: threading.Event) -> None:
        try:
            pages = self.reader.text(row, abandon).pages
        except FootnoterError as error:
            if is_passing(error):
                raise
            logger.warning("Document %s keeps the text of its first reading: %s", row.id, error)
            self.give_up(row.id)
            return
        self._let_answers_finish(row, abandon)
        self.publisher.publish(row, pages)

    def _advance(self, row: DocumentRow, abandon: threading.Event) -> None:
        # Layout goes first, since a whole filing's takes as long as one page of OCR.
        by_ocr = not row.layout_pages
        with self.database.reading() as connection:
            waiting = drafts.lacking(connection, row.id, row.layout_pages or row.pending_pages)
        read = (self.slow.by_ocr if by_ocr else self.slow.by_layout)(row, waiting, abandon) if waiting else {}
        if read:
            row = self._keep(row, read, work=len(read) * (OCR_WORK if by_ocr else 1))
        is_last = len(read) == len(waiting)
        if is_last or (by_ocr and time.monotonic() >= self._publish_after.get(row.id, 0)):
            with self.database.reading() as connection:
                replaces_text = drafts.replace_text(connection, row.id)
            if replaces_text:
                self._let_answers_finish(row, abandon)
            began = time.monotonic()
            self.publisher.publish(row)
            self._publish_after[row.id] = began + (time.monotonic() - began) * _READING_PER_PUBLISHING
        if is_last:
            del self._publish_after[row.id]

    def _keep(self, row: DocumentRow, read: dict[int, Draft], work: int) -> DocumentRow:
        self.jobs.require_held()
        kept = replace(row, work_done=row.work_done + work, work_left=row.work_left - work)
        with self.database.writing() as connection:
            if stored.get(connection, row.id) != row:
                return row
            drafts.add(connection, row, read)
            stored.update(connection, row.id, work_done=kept.work_done, work_left=kept.work_left)
        self.catalog.changed(row.owner, row.id)
        return kept

    def _let_answers_finish(self, row: DocumentRow, abandon: threading.Event) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE_TO_REPLACE_SECONDS
        consulted = self.catalog.consulted_at.get(row.id)
        if consulted is not None and time.monotonic() - consulted < _LONGEST_ANSWER_SECONDS:
            self._give_way(_LONGEST_PAUSE_TO_REPLACE_SECONDS, abandon)
        while self._is_quoted_elsewhere(row) and time.monotonic() < deadline:
            if self.jobs.stopping.wait(_POLL_SECONDS) or abandon.is_set():
                raise JobInterruptedError

    def _is_quoted_elsewhere(self, row: DocumentRow) -> bool:
        if not self.database.is_shared:
            return False
        with self.database.reading() as connection:
            return is_being_quoted(connection, row.id)

    def _give_way(self, seconds: float, abandon: threading.Event) -> None:
        deadline = time.monotonic() + seconds
        while not self.activity.wait_until_quiet(_POLL_SECONDS) and time.monotonic() < deadline:
            if self.jobs.stopping.is_set() or abandon.is_set():
                raise JobInterruptedError

    def give_up(self, document_id: str) -> None:
        """The document keeps the text that it has, and nobody is left waiting for more."""
        self.jobs.require_held()
        with self.database.writing() as connection:
            row = stored.get(connection, document_id)
            if row is None or not _is_unfinished(row):
                return
            drafts.clear(connection, row.id)
            fields = backlog([], [])
            if not row.characters:
                fields |= {"status": "failed", "error": STORAGE_FAILED}
            elif not row.embedding_model:
                fields["status"] = "searchable"
            unreadable = sorted(row.unreadable_pages + row.pending_pages)
            stored.update(connection, row.id, outdated=False, unreadable_pages=unreadable, **fields)
        self.catalog.changed(row.owner, row.id)


def _is_unfinished(row: DocumentRow) -> bool:
    return row.outdated or row.work_done + row.work_left > 0
