"""Puts a document's row and files in place together, and takes them away together."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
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
from footnoter.store.file_upkeep import FileUpkeep
from footnoter.store.files import DECRYPTED, ORIGINAL

# Given an owner and a file's size, in the transaction that stores it. It refuses by raising.
RequireRoom = Callable[[Connection, str, int], None]


@dataclass
class Shelver:
    """Every method blocks. Other processes may be at the same document: `file_changes.py` keeps order."""

    config: LibraryConfig
    database: Database
    storage: FileUpkeep
    catalog: Catalog
    parsers: WorkerPool
    on_delete: Callable[[Connection, str], object]
    require_room: RequireRoom | None = None
    # The changes of the uploads that wait here for each document.
    _waiting: dict[str, list[str]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def admit(self, owner: str, filename: str, stream: BinaryIO, password: str | None) -> DocumentRow:
        """Store the file, unless the owner has it already. Call `release` when done waiting for it."""
        files, changes = self.storage.files, self.storage.changes
        self.storage.check()
        with files.scratch_file() as original, files.scratch_file() as copy:
            received = receive(stream, original, self.config.max_upload_mb, display_name(filename))
            may_be_locked = bool(password) and received.media_type == PDF
            decrypted = may_be_locked and self.parsers.call(
                "pdf.text.decrypt", path=str(original), password=password, destination=str(copy)
            )
            change = changes.begin()
            try:
                row = self._place(change, owner, filename, received, copy if decrypted else None)
            except BaseException:
                changes.settle(change)
                raise
        with self._lock:
            self._waiting.setdefault(row.id, []).append(change)
        return row

    def release(self, row: DocumentRow, refused: bool) -> None:
        """A document that every upload of it was refused for leaves nothing behind."""
        with self._lock:
            change = self._waiting[row.id].pop()
            if not self._waiting[row.id]:
                del self._waiting[row.id]
        changes = self.storage.changes
        try:
            if refused:
                self._remove(row.id, lambda db: changes.withdraw(db, change, row.id))
        finally:
            changes.settle(change, announced=not refused)
        if refused:
            self.database.erase_deleted()

    def remove(self, document_id: str) -> None:
        if row := self._remove(document_id):
            # Dropped files are the local owner's, whoever else has the same bytes.
            if row.owner == LOCAL_OWNER and row.is_pdf and row.status != "failed":
                dropped.remove_copies(self.config.data_dir, row.size, row.sha256)
            self.database.erase_deleted()

    def _remove(
        self, document_id: str, provided: Callable[[Connection], bool] = lambda _: True
    ) -> DocumentRow | None:
        change = self.storage.changes.begin()
        try:
            with self.database.writing() as connection:
                row = stored.get(connection, document_id)
                if row is None or not provided(connection):
                    return None
                keywords.remove(connection, document_id)
                self.on_delete(connection, document_id)
                stored.delete(connection, document_id)
                self.storage.changes.note_delete(connection, change, document_id)
            self.catalog.changed(row.owner, document_id)
            return row
        finally:
            self.storage.changes.settle(change)

    def _place(
        self, change: str, owner: str, filename: str, received: Received, copy: Path | None
    ) -> DocumentRow:
        document_id, known = self.storage.changes.note_upload(change, owner, received.sha256)
        if known and known.status != "failed":
            return known
        self.storage.files.keep(received.path, document_id, ORIGINAL)
        if copy:
            self.storage.files.keep(copy, document_id, DECRYPTED)
        with self.database.writing() as connection:
            if not self.storage.changes.is_live(connection, change):
                raise FootnoterError(
                    "interrupted",
                    "The document was deleted, or the server stalled, while it was being stored. Upload it again.",
                )
            known = stored.get(connection, document_id)
            if known and known.status != "failed":
                return known
            row = DocumentRow(
                id=document_id,
                owner=owner,
                sha256=received.sha256,
                size=received.size,
                media_type=received.media_type,
                filename=display_name(filename),
                uploaded_at=known.uploaded_at if known else time.time(),
            )
            stored.delete(connection, row.id)
            if self.require_room:
                self.require_room(connection, owner, row.size)
            stored.insert(connection, row)
        self.catalog.changed(owner, row.id)
        return row
