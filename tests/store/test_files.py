"""Two processes on one library, below the HTTP layer."""

import io
import shutil
import stat
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.library.config import LibraryConfig
from footnoter.library.shelving import Shelver
from footnoter.settings import load_settings
from footnoter.store import documents
from footnoter.store.database import Database
from footnoter.store.file_upkeep import FileUpkeep
from footnoter.store.files import ORIGINAL, FileStore
from footnoter.store.objects import Folder, StorageError
from footnoter.store.presence import Presence
from footnoter.wiring import open_database


class Process:
    def __init__(self, stack, data_dir, objects=None, cache_mb=1024):
        self.database = stack.enter_context(closing(open_database(load_settings())))
        self.presence = stack.enter_context(closing(Presence(self.database, "server", 3600)))
        self.presence.start()
        self.files = FileStore(data_dir, objects, self.presence.id, cache_mb)
        self.upkeep = stack.enter_context(closing(FileUpkeep(self.database, self.files, self.presence)))
        self.upkeep.start()
        catalog = SimpleNamespace(changed=lambda *_, **__: None)
        config = LibraryConfig(data_dir)
        self.shelver = Shelver(config, self.database, self.upkeep, catalog, None, lambda *_: None)

    def admit(self, data):
        return self.shelver.admit("ann", "notes.txt", io.BytesIO(data), None)

    def upload(self, data):
        self.shelver.release(row := self.admit(data), refused=False)
        return row.id

    def after_keeping(self, action):
        """Runs the action once, between an upload's file and its row."""

        def keep(*arguments):
            del self.files.keep
            self.files.keep(*arguments)
            action()

        self.files.keep = keep

    def fail(self, document_id):
        with self.database.writing() as db:
            documents.update(db, document_id, status="failed")

    def holdings(self):
        """The ids that have a row, which must be those that have a file."""
        with self.database.reading() as db:
            rows = {row.id for row in documents.of_owner(db, "ann")}
        assert {key.partition("/")[0] for key in self.files.objects.sizes("documents")} == rows
        return rows


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(params=["data folder", "bucket"])
def pair(request, on_postgres, data_dir, stack):
    objects = request.getfixturevalue("on_s3") if request.param == "bucket" else None
    return Process(stack, data_dir, objects), Process(stack, data_dir, objects)


def refusal(action, *arguments):
    with pytest.raises(FootnoterError) as raised:
        action(*arguments)
    return raised.value


def test_races_and_crashes_leave_rows_and_files_matched(pair, data_dir, stack):
    one, two = pair
    # Another process starts, and stores the same bytes, in the middle of an upload.
    raced = []
    one.after_keeping(lambda: raced.append(Process(stack, data_dir, one.files.objects).upload(b"same")))
    with one.files.scratch_file() as arriving:
        arriving.write_bytes(b"on its way")
        assert [one.upload(b"same")] == raced
        assert arriving.exists()
    assert two.files.fetch(raced[0]).read_bytes() == b"same"

    # One upload is refused while another of the same bytes is acknowledged.
    refused = one.admit(b"locked")
    one.fail(refused.id)
    assert two.upload(b"locked") == refused.id
    one.shelver.release(refused, refused=True)
    assert one.holdings() == {raced[0], refused.id}

    # It is deleted while it is being uploaded again.
    one.fail(refused.id)
    one.after_keeping(lambda: two.shelver.remove(refused.id))
    assert refusal(one.upload, b"locked").code == "interrupted"

    # Both are refused.
    rows = [process.admit(b"broken") for process in pair]
    one.fail(rows[0].id)
    for process, row in zip(pair, rows, strict=True):
        process.shelver.release(row, refused=True)
    assert one.holdings() == set(raced)

    # A process is given up for dead between file and row, and then wakes.
    def die():
        one.files.scratch_path().touch()
        one.presence.close()
        two.upkeep.sweep()
        assert two.holdings() == set(raced)
        assert not list(one.files.scratch.glob(f"{one.presence.id}.*"))

    one.after_keeping(die)
    assert refusal(one.upload, b"cut short").code == "interrupted"
    assert two.holdings() == set(raced)


def test_copies_are_private_and_bounded_and_follow_a_delete(on_postgres, on_s3, tmp_path, stack, monkeypatch):
    monkeypatch.setattr("footnoter.store.file_cache._GRACE_SECONDS", 0)
    one, two = (Process(stack, tmp_path / name, on_s3, cache_mb=1) for name in "ab")
    small, other = one.upload(b"small"), one.upload(b"other")
    large = one.upload(data := b"several parts " * 900_000)
    with two.files.using(small) as kept, two.files.using(large) as path:
        assert (path.read_bytes(), kept.read_bytes()) == (data, b"small")
        assert stat.S_IMODE(two.files.cache.folder.stat().st_mode) == 0o700
    assert not path.exists() and not one.files.original(large).exists()
    copies = [process.files.fetch(other) for process in (one, two)]
    one.shelver.remove(other)
    two.upkeep.sweep()
    assert [copy.exists() for copy in [*copies, kept]] == [False, False, True]
    assert refusal(two.files.fetch, other).code == "file_missing"

    def away(_):
        raise StorageError("It is away.")

    with monkeypatch.context() as outage:
        outage.setattr(on_s3, "remove", away)
        one.shelver.remove(small)
    one.upkeep.sweep()
    assert one.holdings() == {large}
    two.upkeep.close()
    assert list(two.files.scratch.iterdir()) == []


def test_a_process_that_sees_other_files_is_refused(on_postgres, tmp_path, stack):
    one = Process(stack, tmp_path / "a")
    with ExitStack() as brief:
        assert "FOOTNOTER_STORAGE_URL" in refusal(Process, brief, tmp_path / "b").detail
    document_id = one.upload(b"kept")
    one.presence.close()
    with ExitStack() as brief:
        assert refusal(Process, brief, tmp_path / "b").code == "files_not_shared"
    shutil.copytree(tmp_path / "a" / "documents", tmp_path / "moved" / "documents")
    moved = Process(stack, tmp_path / "b", Folder(tmp_path / "moved"))
    assert moved.files.fetch(document_id).read_bytes() == b"kept"
    (tmp_path / "moved").rename(tmp_path / "unmounted")
    assert refusal(moved.files.fetch, document_id).code == "storage_unavailable"
    assert refusal(moved.files.remove, document_id).code == "storage_unavailable"
    moved.files.prepare()
    assert refusal(moved.upkeep.check).code == "files_not_shared"


def test_only_files_of_an_interrupted_change_are_cleared_at_start(tmp_path):
    with closing(Database(tmp_path / "footnoter.db")) as database:
        database.migrate()
        crashed = FileUpkeep.in_folder(database, tmp_path)
        crashed.start()
        uploading, _ = crashed.changes.note_upload(crashed.changes.begin(), "ann", "checksum")
        for name in (uploading, "noted-by-an-earlier-release", "unknown"):
            with crashed.files.scratch_file() as scratch:
                scratch.write_bytes(b"bytes")
                crashed.files.keep(scratch, name, ORIGINAL)
        (tmp_path / "scratch" / "noted-by-an-earlier-release.unsettled").touch()
        FileUpkeep.in_folder(database, tmp_path).start()
    assert [path.name for path in (tmp_path / "documents").iterdir()] == ["unknown"]
    assert not any((tmp_path / "scratch").iterdir()) and not (tmp_path / "library-id").exists()
