"""Brings an archive's rows into a database of today's schema."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.backup import archive, rows
from footnoter.memory.keeping import words_of_memory
from footnoter.runs import restored
from footnoter.runs.forgetting import forget_document
from footnoter.store import accounts, documents, keywords
from footnoter.store.database import Database, revisions
from footnoter.store.faults import storage_fault
from footnoter.store.files import ORIGINAL, key_of
from footnoter.store.runs import runs

# These become the names of folders.
_FOLDER_NAMES = {("documents", "id"), *((name, "owner") for name in ("accounts", "removals", "runs"))}


@dataclass(frozen=True)
class Source:
    columns: dict[str, list[str]]
    rows: Callable[[str], Iterable[Any]]


@contextmanager
def upgraded(reader: archive.Reader, scratch: Path) -> Iterator[Source]:
    """An earlier release's rows go through the migrations since, in a temporary database of their own."""
    source = Source(reader.manifest.tables, reader.rows)
    if reader.manifest.revision == revisions()[-1]:
        yield source
        return
    with (
        tempfile.TemporaryDirectory(dir=scratch.parent, prefix=scratch.name) as folder,
        closing(Database(Path(folder, "upgrading.db"))) as staging,
    ):
        staging.migrate(reader.manifest.revision)
        with staging.writing() as db:
            _fill(db, source)
        staging.migrate()
        with staging.reading() as db:
            tables = {table.name: table for table in rows.tables(db)}
            columns = {name: table.c.keys() for name, table in tables.items()}
            yield Source(columns, lambda name: rows.dump(db, tables[name]))


def load(db: Connection, source: Source, manifest: archive.Manifest) -> None:
    # A server that has only been started has made a signing key. The backup's keeps people signed in.
    db.execute(accounts.secrets.delete())
    _fill(db, source)
    with _misfit("its rows"):
        _require_safe_names(db)
        for document_id in manifest.deleted:
            forget_document(db, document_id)
            documents.delete(db, document_id)
        for document_id in set(db.scalars(sa.select(documents.documents.c.id))) - set(manifest.missing):
            if (key := key_of(document_id, ORIGINAL)) not in manifest.members:
                raise archive.damaged(f"it lacks {key!r}")
        restored.hold_back(db)
        # The processes that held and followed them belong to the original.
        db.execute(runs.update().values(holder=None, claim=None, followed=False))
        keywords.rebuild(db, words_of_memory)
    rows.reset_sequences(db)


def _fill(db: Connection, source: Source) -> None:
    tables = rows.tables(db)
    expected = {table.name: sorted(table.c.keys()) for table in tables}
    if expected != {name: sorted(each) for name, each in source.columns.items() if name not in rows.LEFT_OUT}:
        raise archive.damaged("its tables are not those of its revision")
    for table in tables:
        with _misfit(f"the rows of {table.name}"):
            rows.load(db, table, source.columns[table.name], source.rows(table.name))


def _require_safe_names(db: Connection) -> None:
    for table, column in _FOLDER_NAMES:
        names = db.scalars(sa.select(sa.column(column, sa.String)).select_from(sa.table(table)).distinct())
        if not all(re.fullmatch(r"[\w-]+", name, re.ASCII) for name in names):
            raise archive.damaged(f"an id in {table} is not one that Footnoter makes")


@contextmanager
def _misfit(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, RecursionError, sa.exc.StatementError) as error:
        if storage_fault(error):
            raise
        raise archive.damaged(f"{what} don't fit the database") from error
