"""Writes a backup. It takes no lock and changes nothing, so it is safe beside a server of any release."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa
from alembic.migration import MigrationContext
from sqlalchemy import Connection

from footnoter.backup import archive, rows
from footnoter.backup.faults import explained
from footnoter.core.errors import FootnoterError
from footnoter.settings import Settings
from footnoter.store import accounts, placement
from footnoter.store.database import Database, revisions
from footnoter.store.documents import documents
from footnoter.store.files import DECRYPTED, DOCUMENTS, ORIGINAL, FileStore, key_of
from footnoter.store.objects import Objects
from footnoter.store.workspaces import WORKSPACES
from footnoter.wiring import DATABASE_FILE


@dataclass(frozen=True)
class Saved:
    documents: int
    # The names of those whose file the library had lost.
    without_file: list[str]


def back_up(settings: Settings, path: Path) -> Saved:
    location = settings.database_url or settings.data_dir / DATABASE_FILE
    files = FileStore(settings.data_dir, settings.storage())
    with explained("backup_failed", "No backup was written."):
        if isinstance(location, Path) and not location.exists():
            raise _no_library(f"in {settings.data_dir}")
        if not path.absolute().parent.is_dir():
            raise FootnoterError("backup_failed", f"There is no folder {path.parent}. Make it first.")
        with closing(Database(location)) as database:
            _require_its_files(database, files)
            with archive.writing(path, archive.Manifest(created_at=datetime.now(UTC), revision="")) as writer:
                return _write(database, files.objects, writer)


def _write(database: Database, objects: Objects, writer: archive.Writer) -> Saved:
    manifest = writer.manifest
    # One transaction, and so one moment. It ends before the files, which are slow and never change.
    with database.reading() as db:
        manifest.revision = _revision(db)
        names = _documents(db)
        for table in rows.tables(db):
            writer.add_table(table.name, table.c.keys(), rows.dump(db, table))
    held = {f"{top}/{name}" for top in (DOCUMENTS, WORKSPACES) for name in objects.sizes(top)}
    wanted = [key_of(document_id, name) for document_id in names for name in (ORIGINAL, DECRYPTED)]
    wanted += sorted(key for key in held if key.startswith(WORKSPACES) and archive.is_file_key(key))
    for key in wanted:
        if key in held and (chunks := objects.chunks(key)) is not None:
            writer.add_file(key, chunks)
    # A delete is in the database before its files go, so whatever is still there was copied whole.
    with database.reading() as db:
        remaining = names.keys() & _documents(db, of_removed_owners=False)
    manifest.deleted = sorted(names.keys() - remaining)
    manifest.missing = sorted(id for id in remaining if key_of(id, ORIGINAL) not in manifest.members)
    return Saved(len(remaining), [names[id] for id in manifest.missing])


def _revision(db: Connection) -> str:
    if (revision := MigrationContext.configure(db).get_current_revision()) is None:
        raise _no_library("in this database")
    if revision not in revisions():
        raise FootnoterError(
            "unknown_data_format", "This library was written by a newer Footnoter. Back it up with that one."
        )
    return revision


def _documents(db: Connection, of_removed_owners: bool = True) -> dict[str, str]:
    """Their names, by id."""
    inspector, query = sa.inspect(db), sa.select(documents.c.id, documents.c.filename)
    if not of_removed_owners and inspector.has_table(accounts.removals.name):
        query = query.where(documents.c.owner.not_in(sa.select(accounts.removals.c.owner)))
    return {row.id: row.filename for row in db.execute(query)} if inspector.has_table(documents.name) else {}


def _require_its_files(database: Database, files: FileStore) -> None:
    """A backup of half a restore, or from a machine that can't see the files, would look complete."""
    with database.reading() as db:
        if not sa.inspect(db).has_table(placement.storage_facts.name):
            return
        placement.require_restored(db)
    placement.check(database, files)


def _no_library(where: str) -> FootnoterError:
    return FootnoterError(
        "backup_failed", f"There is no library {where}. Check FOOTNOTER_DATA_DIR and FOOTNOTER_DATABASE_URL."
    )
