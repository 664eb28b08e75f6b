"""Damage, crashes and races, on a library of two documents from the first release's schema."""

import errno
import hashlib
import json
import random
import zipfile
from contextlib import closing

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from footnoter.backup import archive, restoring
from footnoter.cli.doctor import library_findings
from footnoter.cli.main import app
from footnoter.core.errors import FootnoterError
from footnoter.data_folder import owning
from footnoter.settings import load_settings
from footnoter.store import keywords
from footnoter.store.database import Database
from footnoter.store.file_upkeep import FileUpkeep
from footnoter.store.objects import Folder
from footnoter.wiring import open_database
from tests.support.accounts import manage
from tests.support.backups import back_up_to, restore_from, tables_of


@pytest.fixture
def old_library(data_dir):
    data_dir.mkdir()
    with closing(Database(data_dir / "footnoter.db")) as database:
        database.migrate("0003")
        with database.writing() as db:
            for number, id in enumerate(("otters", "voles"), 1):
                (data_dir / "documents" / id).mkdir(parents=True)
                (data_dir / "documents" / id / "original").write_text(f"About {id}")
                for statement in (
                    "documents VALUES (:id, 'local', :id, 9, 'application/pdf', :id, '', 1, 9, 0, 'ready', '[]',"
                    " NULL, NULL, NULL)",
                    "pages VALUES (:id, 1, 'local', :id)",
                    "passages VALUES (:number, :id, 'local', 1, 0, length(:id))",
                ):
                    db.execute(sa.text(f"INSERT INTO {statement}"), {"id": id, "number": number})
    return data_dir


@pytest.fixture
def target(tmp_path, monkeypatch):
    """Points the settings at a new folder."""

    def switch():
        monkeypatch.setenv("FOOTNOTER_DATA_DIR", str(tmp_path / "new"))
        return tmp_path / "new"

    return switch


def refusal(path):
    with pytest.raises(FootnoterError) as raised:
        restore_from(path)
    return raised.value.code


def documents_in(folder):
    """The ids that have a row, which must be those that have a file."""
    with closing(open_database(load_settings())) as database, database.reading() as db:
        ids = set(db.scalars(sa.text("SELECT id FROM documents")))
    assert {key.partition("/")[0] for key in Folder(folder).sizes("documents")} == ids
    return ids


def altered(path, files=None, checksums=True, **fields):
    """A copy with those members replaced, or removed by None, and those fields in its manifest."""
    with zipfile.ZipFile(path) as source:
        members = {name: source.read(name) for name in source.namelist()} | (files or {})
    manifest = json.loads(members.pop("manifest.json")) | fields
    members = {name: data for name, data in members.items() if data is not None}
    if checksums:
        manifest["members"] = {
            name: {"size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
            for name, data in members.items()
        }
    with zipfile.ZipFile(copy := path.with_name("altered.zip"), "w") as changed:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            changed.writestr(name, data)
    return copy


def test_an_earlier_schema_is_backed_up_untouched_and_upgraded_on_restore(old_library, target, tmp_path):
    (old_library / "documents" / "voles" / "original").unlink()
    done = CliRunner().invoke(app, ["backup", "old.zip"], catch_exceptions=False)
    assert "2 documents" in done.stdout and "'voles' is gone" in done.stderr
    assert refusal(tmp_path / "old.zip") == "library_not_empty"
    assert "accounts" not in tables_of(back_up_to(tmp_path / "old.zip"))
    folder = target()
    with owning(folder):
        assert refusal(tmp_path / "old.zip") == "data_folder_in_use"
    assert "Restored" in CliRunner().invoke(app, ["restore", "old.zip"], catch_exceptions=False).stdout
    assert [row["outdated"] for row in tables_of(back_up_to(tmp_path / "new.zip"))["documents"]] == [True] * 2
    with closing(open_database(load_settings())) as database, database.reading() as db:
        assert list(keywords.holding(db, '"vole"', 0, 9)) == [2]
    assert not any((folder / "scratch").iterdir())


def test_a_bad_archive_is_refused_before_anything_changes(old_library, target, tmp_path):
    good, folder = back_up_to(tmp_path / "good.zip"), target()
    original = "documents/otters/original"
    for name in (
        "../out",
        "/out",
        "workspaces/local/../../out",
        "workspaces/local/%2E%2E/out",
        "documents/a/b",
    ):
        assert refusal(altered(good, {name: b"x"})) == "backup_damaged"
    for files in ({original: b"About ottErs"}, {original: None}, {"workspaces/local/extra": b""}):
        assert refusal(altered(good, files, checksums=False)) == "backup_damaged"
    assert refusal(altered(good, format=2, tables=7)) == "unknown_data_format"
    assert refusal(altered(good, revision="head")) == "unknown_data_format"
    assert refusal(altered(good, tables=7)) == "backup_damaged"
    for size, code in ((2**60, "backup_too_large"), (-1, "backup_damaged"), (1, "backup_damaged")):
        with archive.reading(good) as reader:
            members = reader.manifest.model_dump()["members"]
        members[original]["size"] = size
        assert refusal(altered(good, checksums=False, members=members)) == code
    assert refusal(tmp_path / "absent.zip") == refusal(tmp_path) == "restore_failed"

    data, chance = good.read_bytes(), random.Random(1)
    for at in chance.sample(range(len(data)), 100):
        (tmp_path / "cut.zip").write_bytes(data[:at])
        assert refusal(tmp_path / "cut.zip") == "backup_damaged"
        (tmp_path / "flipped.zip").write_bytes(
            data[:at] + bytes([data[at] ^ chance.randrange(1, 256)]) + data[at + 1 :]
        )
        try:
            with archive.reading(tmp_path / "flipped.zip") as reader:
                reader.verify()
        except FootnoterError as error:
            assert error.code == "backup_damaged"
        else:
            assert tables_of(tmp_path / "flipped.zip") == tables_of(good)
    assert not folder.exists()

    with archive.reading(good) as reader:
        misnamed = reader.manifest.tables | {
            "pages": [name.upper() for name in reader.manifest.tables["pages"]]
        }
    assert refusal(altered(good, tables=misnamed)) == "backup_damaged"
    pages = b'["otters", 1, "local", "otters"]\n'
    for files in (
        {original: None},
        {"tables/pages.jsonl": pages * 2},
        {"tables/pages.jsonl": pages.replace(b"1", b'"one"')},
        {"tables/pages.jsonl": b"[" * 100_000},
        {"tables/pages.jsonl": b""},
    ):
        assert refusal(altered(good, files)) == "backup_damaged"
        assert documents_in(folder) == set()


def test_a_failed_or_killed_restore_leaves_an_empty_library(old_library, target, tmp_path, monkeypatch):
    good, folder = back_up_to(tmp_path / "good.zip"), target()

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(keywords, "rebuild", full)
        assert refusal(good) == "restore_failed" and documents_in(folder) == set()
        patch.setattr(restoring, "_undo", lambda *_: None)
        refusal(good)
    with (
        closing(open_database(load_settings())) as database,
        pytest.raises(FootnoterError, match="cut short"),
    ):
        FileUpkeep.in_folder(database, folder).start()
    assert any("cut short" in finding.detail for finding in library_findings(load_settings()))
    # The first would replace the only copy with an empty one, and the second would block another try.
    for command in (lambda: back_up_to(good), lambda: manage("add", "ann", "--password-stdin")):
        with pytest.raises(FootnoterError, match="cut short"):
            command()
    restore_from(good)
    assert documents_in(folder) == {"otters", "voles"}
    # After a lost database, the files there may be the only copy.
    for lost in folder.glob("footnoter.db*"):
        lost.unlink()
    assert refusal(good) == "library_not_empty" and len(Folder(folder).sizes("documents")) == 2


def test_a_backup_outlasts_a_delete_and_replaces_only_a_backup(old_library, target, tmp_path, monkeypatch):
    path, chunks = back_up_to(tmp_path / "backup.zip"), Folder.chunks
    earlier = path.read_bytes()

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def deleting(self, key):
        with closing(Database(old_library / "footnoter.db")) as database, database.writing() as db:
            db.execute(sa.text("DELETE FROM documents WHERE id = 'voles'"))
        self.remove("documents/voles")
        return chunks(self, key)

    with pytest.raises(FootnoterError, match="not a backup"):
        back_up_to(old_library / "footnoter.db")
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "chunks", full)
        with pytest.raises(FootnoterError, match="No space"):
            back_up_to(path)
        assert path.read_bytes() == earlier and not list(tmp_path.glob(".backup*"))
        patch.setattr(Folder, "chunks", deleting)
        back_up_to(path)
    folder = target()
    restore_from(path)
    assert documents_in(folder) == {"otters"}
