"""Notes of uploads and deletes under way, since a row and its files can't change in one transaction.

A note is written before the files are touched, and an upload may add its row only while its note is live.
Files go once their document has no row and no live note. Nothing can bring that id back, so the removal
is safe at any later time, by any process. Files that no note names are left alone: after a lost database
they are the only copy.
"""

import logging
import uuid
from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from footnoter.core.errors import FootnoterError
from footnoter.store import documents
from footnoter.store.database import NOBODY, Database, metadata
from footnoter.store.files import FileStore

logger = logging.getLogger(__name__)

file_changes = sa.Table(
    "file_changes",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False, default=NOBODY),
    sa.Column("process", sa.String, nullable=False),
    sa.Column("document_id", sa.String, nullable=False),
    # An upload's owner and checksum, by which uploads of the same bytes agree on an id.
    sa.Column("content", sa.String, nullable=False),
    sa.Column("live", sa.Boolean, nullable=False),
    # Someone was told of the document, so a failure must stay for them to see.
    sa.Column("announced", sa.Boolean, nullable=False),
)

_notes = file_changes.c


class FileChanges:
    """Every method blocks. A change is named by `begin`, and must end in `settle`."""

    def __init__(self, database: Database, files: FileStore, process: str) -> None:
        self.process = process
        self._database = database
        self._files = files
        self._under_way: set[str] = set()

    def begin(self) -> str:
        self._under_way.add(change := uuid.uuid4().hex)
        return change

    def note_upload(self, change: str, owner: str, sha256: str) -> tuple[str, documents.DocumentRow | None]:
        """The id that these bytes have or will have, and their row if there is one."""
        content = f"{owner} {sha256}"
        with self._database.writing(only=file_changes.name) as db:
            known = documents.with_content(db, owner, sha256)
            other = db.execute(file_changes.select().filter_by(content=content, live=True)).first()
            document_id = known.id if known else other.document_id if other else str(uuid.uuid4())
            announced = other.announced if other else known is not None and known.status != "failed"
            self._note(db, change, document_id, content=content, live=True, announced=announced)
        return document_id, known

    def note_delete(self, db: Connection, change: str, document_id: str) -> None:
        """Call it in the transaction that deletes the row."""
        db.execute(file_changes.update().filter_by(document_id=document_id).values(live=False))
        self._note(db, change, document_id, content="", live=False, announced=False)

    def is_live(self, db: Connection, change: str) -> bool:
        return bool(db.scalar(sa.select(_notes.live).filter_by(id=change)))

    def withdraw(self, db: Connection, change: str, document_id: str) -> bool:
        """Whether that was the document's last upload, and nobody has been told of it."""
        unannounced = file_changes.update().filter_by(id=change, live=True, announced=False)
        return bool(db.execute(unannounced.values(live=False)).rowcount) and not _awaited(db, document_id)

    def settle(self, change: str, announced: bool = False) -> bool:
        """Never raises. False if it was left for a later sweep."""
        try:
            self._settle(change, announced)
        except (FootnoterError, OSError, SQLAlchemyError) as error:
            reason = type(error).__name__ if isinstance(error, SQLAlchemyError) else error
            logger.warning("Could not clear up after an upload or a delete, and will try again: %s", reason)
            return False
        finally:
            self._under_way.discard(change)
        return True

    def abandoned(self, db: Connection, living: Collection[str]) -> list[str]:
        """Dead processes' changes, and those that this one could not settle."""
        theirs = _notes.process.not_in(set(living) - {self.process})
        found = db.scalars(sa.select(_notes.id).where(theirs))
        return [change for change in found if change not in self._under_way]

    def _note(self, db: Connection, change: str, document_id: str, **values: object) -> None:
        row = {"id": change, "process": self.process, "document_id": document_id, **values}
        db.execute(file_changes.insert(), row)

    def _settle(self, change: str, announced: bool) -> None:
        forget = file_changes.delete().filter_by(id=change)
        with self._database.writing(only=file_changes.name) as db:
            document_id = db.scalar(sa.select(_notes.document_id).filter_by(id=change))
            if document_id is None:
                return
            db.execute(file_changes.update().filter_by(id=change).values(live=False))
            if announced:
                db.execute(file_changes.update().filter_by(document_id=document_id).values(announced=True))
            if documents.get(db, document_id) or _awaited(db, document_id):
                db.execute(forget)
                return
        self._files.remove(document_id)
        with self._database.writing(only=file_changes.name) as db:
            db.execute(forget)


def _awaited(db: Connection, document_id: str) -> bool:
    return bool(db.scalar(sa.select(sa.exists().where(_notes.document_id == document_id, _notes.live))))
