import pytest

from footnoter.store.files import FileStore


def test_only_files_of_an_interrupted_change_are_cleared_at_start(tmp_path):
    files = FileStore(tmp_path)
    files.prepare(lambda _: False)
    for name in ("half-deleted", "committed", "unknown"):
        with files.scratch_file() as scratch:
            scratch.write_bytes(b"bytes")
            files.keep(scratch, files.original(name))
    with pytest.raises(SystemExit), files.unsettled("half-deleted"), files.unsettled("committed"):
        raise SystemExit
    files.prepare(lambda name: name == "committed")
    assert {path.name for path in (tmp_path / "documents").iterdir()} == {"committed", "unknown"}
