"""Puts a document's row and files in place together, and takes them away together."""

import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection

from footnoter.library import dropped
from footnoter.library.catalog import Catalog
from footnoter.library.config import LibraryConfig
from footnoter.library.formats.media_types import PDF
from footnoter.library.uploads import Received, display_name, receive
from footnoter.library.workers import WorkerPool
from footnoter.store import documents as stored
from footnoter.store import keywords
from footnoter.store.database import LOCAL_OWNER, Database
from footnoter.store.documents import DocumentRow
from footnoter.store.files import FileStore

# Given an owner and a file's size, in the transaction that stores it. It refuses by raising.
RequireRoom = Callable[[Connection, str, int], None]


@dataclass
class _Interest:
    """The uploads that are waiting for one document."""

    waiting: int = 0
    # Someone was told of the document, so a failure must stay for them to see.
    announced: bool = False


@dataclass
class Shelver:
    """Every method blocks."""

    config: LibraryConfig
    database: Database
    files: FileStore
    catalog: Catalog
    parsers: WorkerPool
    on_delete: Callable[[Connection, str], object]
    require_room: RequireRoom | None = None
    _interest: dict[str, _Interest] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def admit(self, owner: str, filename: str, stream: BinaryIO, password: str | None) -> DocumentRow:
        """Store the file, unless the owner has it already. Call `release` when done waiting for it."""
        with self.files.scratch_file() as original, self.files.scratch_file() as copy:
            received = receive(stream, original, self.config.max_upload_mb, display_name(filename))
            may_be_locked = bool(password) and received.media_type == PDF
            decrypted = may_be_locked and self.parsers.call(
                "pdf.text.decrypt", path=str(original), password=password, destination=str(copy)
            )
            with self._lock:
                with self.database.reading() as connection:
                    known = stored.with_content(connection, owner, received.sha256)
                row = known
                if row is None or row.status == "failed":
                    row = self._place(owner, filename, received, copy if decrypted else None, known)
                announced = known is not None and known.status != "failed"
                self._interest.setdefault(row.id, _Interest(announced=announced)).waiting += 1
                return row

    def release(self, row: DocumentRow, refused: bool) -> None:
        """A document that every upload of it was refused for leaves nothing behind."""
        with self._lock:
            interest = self._interest[row.id]
            interest.waiting -= 1
            interest.announced |= not refused
            if interest.waiting == 0:
                del self._interest[row.id]
                if not interest.announced:
                    self.remove(row.id, with_dropped_copies=False)

    def remove(self, document_id: str, with_dropped_copies: bool = True) -> None:
        with self._lock, self.files.unsettled(document_id):
            with self.database.writing() as connection:
                row = stored.get(connection, document_id)
                if row is None:
                    return
                keywords.remove(connection, document_id)
                self.on_delete(connection, document_id)
                stored.delete(connection, document_id)
            self.catalog.changed(row.owner, document_id)
            self.files.remove(document_id)
            # Dropped files are the local owner's, whoever else has the same bytes.
            if with_dropped_copies and row.owner == LOCAL_OWNER and row.is_pdf and row.status != "failed":
                dropped.remove_copies(self.config.data_dir, row.size, row.sha256)
            self.database.erase_deleted()

    def _place(
        self, owner: str, filename: str, received: Received, copy: Path | None, failed: DocumentRow | None
    ) -> DocumentRow:
        row = DocumentRow(
            id=failed.id if failed else str(uuid.uuid4()),
            owner=owner,
            sha256=received.sha256,
            size=received.size,
            media_type=received.media_type,
            filename=display_name(filename),
            uploaded_at=failed.uploaded_at if failed else time.time(),
        )
        with self.files.unsettled(row.id):
            try:
                self.files.keep(received.path, self.files.original(row.id))
                if copy:
                    self.files.keep(copy, self.files.working_copy(row.id))
                with self.database.writing() as connection:
                    stored.delete(connection, row.id)
                    if self.require_room:
                        self.require_room(connection, owner, row.size)
                    stored.insert(connection, row)
            except Exception:
                if not failed:
                    self.files.remove(row.id)
                raise
        self.catalog.changed(owner, row.id)
        return row
