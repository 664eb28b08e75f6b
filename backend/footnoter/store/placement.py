"""Makes sure that every process of a library sees the same files.

The storage holds a random id, and the database records it. A process that finds another id, or none, is
looking at some other folder.
"""

import uuid

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.store.database import NOBODY, Database, metadata
from footnoter.store.documents import documents
from footnoter.store.files import DOCUMENTS, MARKER, ORIGINAL, FileStore
from footnoter.store.objects import contents
from footnoter.store.presence import leaseholders

storage_facts = sa.Table(
    "storage_facts",
    metadata,
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False, default=NOBODY),
    sa.Column("value", sa.String, nullable=False),
)

# Names the storage that a restore has begun to fill.
RESTORING = "restoring"
_ID = "id"


def fact(db: Connection, name: str) -> str | None:
    value: str | None = db.scalar(sa.select(storage_facts.c.value).filter_by(name=name))
    return value


def set_fact(db: Connection, name: str, value: str | None) -> None:
    db.execute(storage_facts.delete().filter_by(name=name))
    if value is not None:
        db.execute(storage_facts.insert().values(name=name, value=value))


def require_restored(db: Connection) -> None:
    if fact(db, RESTORING):
        raise FootnoterError(
            "restore_unfinished",
            "A restore into this library is under way, or was cut short. Let it end, or run it again.",
        )


def check(database: Database, files: FileStore, process: str = "") -> bool:
    """Raises unless these are the library's files, and changes nothing. False if that has yet to be recorded."""
    with database.reading() as db:
        recorded = fact(db, _ID)
    if recorded is None and files.in_data_folder and not database.is_shared:
        return True
    if recorded and recorded == _marked(files):
        return True
    with database.reading() as db:
        _require_fit(db, files, process)
    return False


def confirm(database: Database, files: FileStore, process: str) -> None:
    """One small read of the database and one of the storage, unless the library is new or has moved."""
    if check(database, files, process):
        return
    with database.writing(only=storage_facts.name) as db:
        _require_fit(db, files, process)
        if (marked := _marked(files)) is None:
            with files.scratch_file() as scratch:
                scratch.write_text(marked := uuid.uuid4().hex)
                files.objects.put(MARKER, scratch)
        set_fact(db, _ID, marked)


def _marked(files: FileStore) -> str | None:
    return (contents(files.objects, MARKER) or b"").decode(errors="replace").strip() or None


def _require_fit(db: Connection, files: FileStore, process: str) -> None:
    recorded, place = fact(db, _ID), files.objects.name
    if recorded and recorded == _marked(files):
        return
    if recorded and leaseholders(db) - {process}:
        raise FootnoterError(
            "files_not_shared",
            f"The other processes on this database don't keep their files in what this one sees as {place}. "
            "Give them all one FOOTNOTER_STORAGE_URL: a folder that every machine has mounted, or a bucket.",
        )
    newest = db.scalar(sa.select(documents.c.id).order_by(documents.c.uploaded_at.desc()).limit(1))
    if newest and ORIGINAL not in files.objects.sizes(f"{DOCUMENTS}/{newest}"):
        lost = f" If they are lost for good, write {recorded} to a file {MARKER!r} there." if recorded else ""
        raise FootnoterError(
            "files_not_shared",
            f"This library's files are not in {place}. Set FOOTNOTER_STORAGE_URL to where they are, "
            f"or copy the folders `documents` and `workspaces` there.{lost}",
        )
