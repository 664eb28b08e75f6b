"""Clears up after crashes and other processes' deletes, without touching what a live process is using."""

import logging
import shutil
import threading
from pathlib import Path

import sqlalchemy as sa

from footnoter.store import documents, placement
from footnoter.store.database import Database
from footnoter.store.file_changes import FileChanges
from footnoter.store.files import FileStore
from footnoter.store.objects import StorageError
from footnoter.store.presence import Presence

logger = logging.getLogger(__name__)

# How an earlier release noted a change: a file in the scratch folder, named after the document.
_OLD_NOTE = ".unsettled"
_IDS_AT_ONCE = 1000
_ALONE_LEASE_SECONDS = 15


class FileUpkeep:
    """Every method blocks."""

    def __init__(self, database: Database, files: FileStore, presence: Presence) -> None:
        self.files = files
        self.changes = FileChanges(database, files, presence.id)
        self._database = database
        self._presence = presence
        self._thread = threading.Thread(target=self._keep_sweeping, name="files", daemon=True)

    @classmethod
    def in_folder(cls, database: Database, data_dir: Path) -> "FileUpkeep":
        """For a process that has the library to itself."""
        presence = Presence(database, "command", _ALONE_LEASE_SECONDS)
        return cls(database, FileStore(data_dir, process=presence.id), presence)

    def start(self) -> None:
        """Storage that is merely down doesn't stop a start, since most questions need no file."""
        with self._database.reading() as db:
            placement.require_restored(db)
        try:
            self.files.prepare()
            self.check()
        except OSError as error:
            detail = f"Can't use {error.filename or self.files.objects.name} ({error.strerror})."
            raise StorageError(f"{detail} Check FOOTNOTER_STORAGE_URL and FOOTNOTER_DATA_DIR.") from error
        except StorageError as error:
            if not error.may_pass:
                raise
            logger.warning("%s", error)
        self.sweep()
        if self._database.is_shared or not self.files.in_data_folder:
            self._thread.start()

    def check(self) -> None:
        """Raises unless the storage answers, and is this library's. Cheap enough for a probe."""
        self.files.scratch.stat()
        placement.confirm(self._database, self.files, self._presence.id)

    def close(self) -> None:
        self.files.close()
        if self._thread.is_alive():
            self._thread.join()

    def sweep(self) -> None:
        # Listed before the living are, so that a process that has just started is not taken for dead.
        scratch = list(self.files.scratch.glob("*"))
        with self._database.reading() as db:
            self._drop_deleted_copies(db)
            if (living := self._presence.living(db)) is None:
                return
            abandoned = self.changes.abandoned(db, living)
            leftovers = [path for path in scratch if path.name.partition(".")[0] not in living]
            unsettled = [p.stem for p in leftovers if p.suffix == _OLD_NOTE and not documents.get(db, p.stem)]
        for document_id in unsettled:
            self.files.remove(document_id)
        for path in leftovers:
            _delete(path)
        for change in abandoned:
            if not self.changes.settle(change):
                break

    def _drop_deleted_copies(self, db: sa.Connection) -> None:
        if cache := self.files.cache:
            cached, ids = cache.documents(), documents.documents.c.id
            for start in range(0, len(cached), _IDS_AT_ONCE):
                some = cached[start : start + _IDS_AT_ONCE]
                cache.drop(set(some) - set(db.scalars(sa.select(ids).where(ids.in_(some)))))
            cache.trim()

    def _keep_sweeping(self) -> None:
        while not self.files.closed.wait(self._presence.beat_seconds):
            try:
                self.sweep()
            except Exception as error:
                logger.warning("Could not clear up files (%s). Trying again.", type(error).__name__)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
