"""The job that finishes documents after they are searchable: layout, OCR, and old ones read afresh."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from footnoter.core.activity import Activity
from footnoter.core.errors import FootnoterError
from footnoter.jobs import JobInterruptedError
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
    stopping: threading.Event
    start_embedding: Callable[[], None]
    _current: tuple[str, threading.Event] | None = None
    _publish_after: dict[str, float] = field(default_factory=dict)

    def run(self) -> None:
        """Work until no document is waiting, a batch at a time, on whichever has the least left."""
        try:
            while not self.stopping.is_set():
                with self.database.reading() as connection:
                    row = stored.next_to_finish(connection)
                    if row is None and not stored.any_unfinished(connection):
                        return
                if row:
                    self._attempt(row)
                else:
                    # What is left is outdated, and waits for other documents' vectors.
                    self.stopping.wait(_POLL_SECONDS)
        finally:
            self.slow.rest_soon()

    def abandon(self, document_id: str) -> None:
        """Free the worker that is reading a deleted document."""
        if (current := self._current) and current[0] == document_id:
            current[1].set()

    def take_up_skipped(self) -> None:
        """Queue the pages that were left while OCR was off. Call before any job runs."""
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
            if self.stopping.is_set():
                raise
        except Exception:
            logger.exception("Could not finish reading document %s.", row.id)
            self._give_up(row.id)

    def _reread(self, row: DocumentRow, abandon: threading.Event) -> None:
        try:
            pages = self.reader.text(row, abandon).pages
        except FootnoterError as error:
            logger.warning("Document %s keeps the text of its first reading: %s", row.id, error)
            self._give_up(row.id)
            return
        self._let_answers_finish(row, abandon)
        self.publisher.publish(row.id, pages)
        self.start_embedding()

    def _advance(self, row: DocumentRow, abandon: threading.Event) -> None:
        # Layout goes first, since a whole filing's takes as long as one page of OCR.
        by_ocr = not row.layout_pages
        with self.database.reading() as connection:
            waiting = drafts.lacking(connection, row.id, row.layout_pages or row.pending_pages)
        read = (self.slow.by_ocr if by_ocr else self.slow.by_layout)(row, waiting, abandon) if waiting else {}
        if read:
            self._keep(row, read, work=len(read) * (OCR_WORK if by_ocr else 1))
        is_last = len(read) == len(waiting)
        if is_last or (by_ocr and time.monotonic() >= self._publish_after.get(row.id, 0)):
            with self.database.reading() as connection:
                replaces_text = drafts.replace_text(connection, row.id)
            if replaces_text:
                self._let_answers_finish(row, abandon)
            began = time.monotonic()
            self.publisher.publish(row.id)
            self._publish_after[row.id] = began + (time.monotonic() - began) * _READING_PER_PUBLISHING
        if is_last:
            del self._publish_after[row.id]
            self.start_embedding()

    def _keep(self, row: DocumentRow, read: dict[int, Draft], work: int) -> None:
        with self.database.writing() as connection:
            if stored.get(connection, row.id):
                drafts.add(connection, row, read)
                stored.update(
                    connection, row.id, work_done=row.work_done + work, work_left=row.work_left - work
                )
        self.catalog.changed(row.owner, row.id)

    def _let_answers_finish(self, row: DocumentRow, abandon: threading.Event) -> None:
        consulted = self.catalog.consulted_at.get(row.id)
        if consulted is not None and time.monotonic() - consulted < _LONGEST_ANSWER_SECONDS:
            self._give_way(_LONGEST_PAUSE_TO_REPLACE_SECONDS, abandon)

    def _give_way(self, seconds: float, abandon: threading.Event) -> None:
        deadline = time.monotonic() + seconds
        while not self.activity.wait_until_quiet(_POLL_SECONDS) and time.monotonic() < deadline:
            if self.stopping.is_set() or abandon.is_set():
                raise JobInterruptedError

    def _give_up(self, document_id: str) -> None:
        """The document keeps the text that it has, and nobody is left waiting for more."""
        with self.database.writing() as connection:
            row = stored.get(connection, document_id)
            if row is None:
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
        self.start_embedding()
