import importlib
import pkgutil
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import footnoter.store
from footnoter.core.errors import FootnoterError
from footnoter.store import owners, runs
from footnoter.store.database import Database, metadata

for module in pkgutil.iter_modules(footnoter.store.__path__, "footnoter.store."):
    importlib.import_module(module.name)


def test_migrations_make_exactly_the_declared_tables(database):
    indexes = tuple(owners.WORD_INDEXES)
    options = {"include_name": lambda name, kind, _: not (kind == "table" and name.startswith(indexes))}
    with database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db, opts=options), metadata) == []


def test_every_table_has_an_owner():
    assert [name for name, table in metadata.tables.items() if "owner" not in table.c] == []


def test_a_failed_write_is_undone_and_owners_are_kept_apart(database):
    with database.writing() as db:
        runs.add_conversation(db, "ann", "kept", "Kept")
    with pytest.raises(KeyError), database.writing() as db:
        runs.add_conversation(db, "ann", "undone", "Undone")
        raise KeyError
    database.migrate()
    with database.writing() as db:
        assert not runs.delete_conversation(db, "bob", "kept")
        assert [row.id for row in runs.list_conversations(db, "ann", 10, None)] == ["kept"]


def test_data_from_a_newer_release_is_refused(database):
    with database.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(FootnoterError) as refusal:
        database.migrate()
    assert refusal.value.code == "unknown_data_format"


def test_a_damaged_file_gets_a_clear_error(tmp_path):
    (tmp_path / "50% città?a.db").write_bytes(b"not a database" * 100)
    with (
        closing(Database(tmp_path / "50% città?a.db")) as database,
        pytest.raises(FootnoterError, match=r"a\.db"),
    ):
        database.migrate()
