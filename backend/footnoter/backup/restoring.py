"""Restores a backup into an empty library: the files first, then every row in one transaction."""

import logging
import shutil
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.backup import archive, loading, rows
from footnoter.backup.faults import explained
from footnoter.core.errors import FootnoterError
from footnoter.data_folder import owning
from footnoter.settings import Settings
from footnoter.store import accounts, placement
from footnoter.store.database import Database, revisions
from footnoter.store.files import DOCUMENTS, FileStore
from footnoter.store.presence import Presence, leaseholders
from footnoter.store.workspaces import WORKSPACES
from footnoter.wiring import DATABASE_FILE

logger = logging.getLogger(__name__)

_FOLDERS = (DOCUMENTS, WORKSPACES)


def restore(settings: Settings, path: Path) -> archive.Manifest:
    with explained("restore_failed", "Nothing was restored."), ExitStack() as stack:
        reader = stack.enter_context(archive.reading(path))
        if (revision := reader.manifest.revision) not in revisions():
            raise archive.too_new(f"schema {revision[:40]!r}")
        _require_room(settings, reader)
        reader.verify()

        if not settings.database_url:
            stack.enter_context(owning(settings.data_dir))
        database = Database(settings.database_url or settings.data_dir / DATABASE_FILE)
        stack.callback(database.close)
        # Before migrating, which would change an earlier release's library.
        with database.reading() as db:
            _require_empty(db)
        database.migrate()
        presence = stack.enter_context(closing(Presence(database, "restore", settings.lease_seconds)))
        presence.start()
        files = FileStore(settings.data_dir, settings.storage(), presence.id)
        files.prepare()
        source = stack.enter_context(loading.upgraded(reader, files.scratch_path()))

        _begin(database, files, presence.id)
        try:
            _put_files(reader, files)
            with database.writing() as db:
                _require_empty(db)
                loading.load(db, source, reader.manifest)
                placement.set_fact(db, placement.RESTORING, None)
        except BaseException:
            _undo(database, files)
            raise
        return reader.manifest


def _require_room(settings: Settings, reader: archive.Reader) -> None:
    """By the sizes that the manifest declares, which `verify` holds it to. Postgres and S3 don't tell their room."""
    sizes = {name: member.size for name, member in reader.manifest.members.items()}
    files = [sizes.pop(name) for name in reader.files().values()]
    folder, tables = settings.storage().folder, sum(sizes.values())
    # Files pass through the data folder one at a time, on their way to a bucket.
    needs = [(folder, sum(files)) if folder else (settings.data_dir, max(files, default=0))]
    if not settings.database_url:
        needs.append((settings.data_dir, tables))
    if reader.manifest.revision != revisions()[-1]:
        needs.append((folder or settings.data_dir, tables))
    by_disk = Counter[int]()
    for place, size in needs:
        nearest = next(each for each in (place, *place.absolute().parents) if each.exists())
        by_disk[disk := nearest.stat().st_dev] += size
        if by_disk[disk] > (free := shutil.disk_usage(nearest).free):
            raise FootnoterError(
                "backup_too_large",
                f"This backup needs at least {by_disk[disk] / 2**20:,.0f} MB on the disk of {place}, which has "
                f"{free / 2**20:,.0f} MB free. Nothing was restored. Free some space, or use another disk.",
            )


def _begin(database: Database, files: FileStore, process: str) -> None:
    """Leaves a note that keeps servers from starting, and lets a second try clear up after a crash."""
    placement.confirm(database, files, process)
    place = files.objects.name
    with database.writing() as db:
        if leaseholders(db) - {process}:
            raise FootnoterError(
                "library_in_use",
                "Another Footnoter process is using this database. Stop every server and worker first. "
                "One that was killed counts until FOOTNOTER_LEASE_SECONDS have passed.",
            )
        _require_empty(db)
        cut_short = placement.fact(db, placement.RESTORING) == place
        if not cut_short and any(map(files.objects.sizes, _FOLDERS)):
            raise FootnoterError(
                "library_not_empty",
                f"{place} holds documents or workspaces already. Restore into a new folder or prefix.",
            )
        placement.set_fact(db, placement.RESTORING, place)
    if cut_short:
        _remove_files(files)


def _require_empty(db: Connection) -> None:
    for table in rows.tables(db):
        if table.name != accounts.secrets.name and db.scalar(sa.select(sa.exists().select_from(table))):
            raise FootnoterError(
                "library_not_empty",
                f"This library is not empty: it has {table.name.replace('_', ' ')}. Restore into a new one, "
                "by setting FOOTNOTER_DATA_DIR or FOOTNOTER_DATABASE_URL.",
            )


def _put_files(reader: archive.Reader, files: FileStore) -> None:
    deleted = {f"{DOCUMENTS}/{document_id}" for document_id in reader.manifest.deleted}
    for key, member in reader.files().items():
        if key.rpartition("/")[0] not in deleted:
            with files.scratch_file() as scratch:
                with scratch.open("wb") as file:
                    file.writelines(reader.chunks(member))
                files.objects.put(key, scratch)


def _undo(database: Database, files: FileStore) -> None:
    try:
        # A commit can succeed and its answer be lost. The note says which it was.
        with database.writing() as db:
            unfinished = placement.fact(db, placement.RESTORING)
        if unfinished:
            _remove_files(files)
            with database.writing() as db:
                placement.set_fact(db, placement.RESTORING, None)
    except (FootnoterError, OSError, sa.exc.SQLAlchemyError):
        logger.warning("Some files were left in %s. The next restore clears them.", files.objects.name)


def _remove_files(files: FileStore) -> None:
    for folder in _FOLDERS:
        files.objects.remove(folder)
    files.prepare()
