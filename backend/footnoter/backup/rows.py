"""Tables as JSON that either database can load. They are found by looking, so any revision's will do."""

import base64
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic.migration import MigrationContext
from sqlalchemy import Connection
from sqlalchemy.types import UserDefinedType

from footnoter.store import owners
from footnoter.store.database import Database, revisions

# What holds only for the running processes, or for this database and storage.
LEFT_OUT = {"alembic_version", "processes", "job_takers", "rate_limits", "file_changes", "storage_facts"}

_ROWS_AT_ONCE = 200
# A vector is pgvector's own type on Postgres.
_BINARY = (sa.LargeBinary, UserDefinedType)


def tables(db: Connection) -> list[sa.TableClause]:
    """Those that others refer to come first. An operator's own tables in the same database are not among them."""
    revision = MigrationContext.configure(db).get_current_revision()
    names = _table_names(revision) if revision in revisions() else []
    columns = sa.inspect(db).get_multi_columns(filter_names=names)
    return [sa.table(name, *map(_column, columns[None, name])) for name in names]


@cache
def _table_names(revision: str) -> list[str]:
    """Whatever the migrations make, so that a new table is kept unless someone decides otherwise."""
    with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder, "empty.db"))) as empty:
        empty.migrate(revision)
        with empty.reading() as db:
            names = [name for name, _ in sa.inspect(db).get_sorted_table_and_fkc_names() if name]
    # The keyword indexes are rebuilt. SQLite keeps each in several tables that are named after it.
    return [
        name for name in names if name not in LEFT_OUT and not name.startswith(tuple(owners.WORD_INDEXES))
    ]


def dump(db: Connection, table: sa.TableClause) -> Iterator[list[Any]]:
    # As its text, so that JSON's null stays apart from SQL's.
    chosen = [sa.cast(column, sa.Text) if isinstance(column.type, sa.JSON) else column for column in table.c]
    with db.execute(sa.select(*chosen).execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
        for row in rows:
            yield [base64.b64encode(value).decode() if isinstance(value, bytes) else value for value in row]


def load(db: Connection, table: sa.TableClause, columns: list[str], rows: Iterable[Any]) -> None:
    """Raises ValueError or TypeError for a row that doesn't fit."""
    decoders = [_decoder(table.c[name].type) for name in columns]
    decoded = (
        {
            name: None if value is None else decode(value)
            for name, decode, value in zip(columns, decoders, _of(list)(row), strict=True)
        }
        for row in rows
    )
    while batch := list(islice(decoded, _ROWS_AT_ONCE)):
        db.execute(table.insert(), batch)


def reset_sequences(db: Connection) -> None:
    """Postgres would number the next row 1, where SQLite carries on from the highest."""
    if db.dialect.name != "postgresql":
        return
    for table in tables(db):
        for column in (column for column in table.c if isinstance(column.type, sa.Integer)):
            if sequence := db.scalar(sa.select(sa.func.pg_get_serial_sequence(table.name, column.name))):
                following = (db.scalar(sa.select(sa.func.max(column))) or 0) + 1
                reset = sa.text("SELECT setval(CAST(:sequence AS regclass), :following, false)")
                db.execute(reset, {"sequence": sequence, "following": following})


def _column(found: Any) -> sa.ColumnClause[Any]:
    kind = found["type"]
    if isinstance(kind, sa.JSON):
        kind = sa.JSON(none_as_null=True)
    elif isinstance(kind, sa.Float):
        kind = sa.Double()
    return sa.column(found["name"], kind)


def _decoder(kind: Any) -> Callable[[Any], Any]:
    if isinstance(kind, _BINARY):
        return lambda text: base64.b64decode(text, validate=True)
    if isinstance(kind, sa.JSON):
        return lambda text: sa.JSON.NULL if (value := json.loads(text)) is None else value
    if isinstance(kind, sa.Boolean):
        return _of(bool)
    return _of(int, float) if isinstance(kind, sa.Integer | sa.Float) else _of(str)


def _of(*types: type) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        if type(value) not in types:
            raise TypeError
        return value

    return checked
