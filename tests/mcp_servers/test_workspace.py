import os

import pytest

from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.workspace.files import MAX_BYTES
from footnoter.mcp_servers.workspace.server import build


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ann").mkdir()
    return tmp_path / "ann"


@pytest.fixture
def ann(caller, folder):
    return caller(build(lambda owner: folder.parent / owner, Callers.trusting()))


async def test_the_calculator_shows_its_working(ann):
    assert (await ann.ok("calculator", expression="17*23"))["text"] == "17 * 23 = 391"


async def test_files_belong_to_their_owner(ann, caller, folder):
    assert not (await ann.ok("write_file", path="a/b.txt", content="old"))["replaced"]
    (folder / "a/b.txt").chmod(0o600)
    assert (await ann.ok("write_file", path="a/b.txt", content='{"é": 1}'))["replaced"]
    assert (await ann.ok("read_file", path="a/b.txt"))["content"] == '{"é": 1}'
    assert (folder / "a/b.txt").stat().st_mode & 0o777 == 0o600
    assert "no files" in await caller(ann.server, "bo").refused("read_file", path="a/b.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
async def test_it_reads_common_encodings(ann, folder, encoding):
    (folder / "menu.txt").write_bytes("Café costs €3".encode(encoding))
    assert (await ann.ok("read_file", path="menu.txt"))["text"] == "Café costs €3"


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("ntoes.txt", "Did you mean 'notes.txt'?"),
        ("Plan.txt", "Did you mean 'work/plan.md'?"),
        ("zzz.txt", "The folder holds 'notes.txt', 'work/plan.md'."),
        ("work", "is a folder. The folder holds 'work/plan.md'."),
        (".env", "may hold secrets"),
        ("", "Give a file's name"),
    ],
)
async def test_a_wrong_name_draws_the_right_ones(ann, folder, path, advice):
    (folder / "work").mkdir()
    for name in ("notes.txt", "work/plan.md", ".env"):
        (folder / name).write_text("x")
    assert advice in await ann.refused("read_file", path=path)


@pytest.mark.parametrize(
    "path", ["../other.txt", "{outside}", "link.txt", "up/other.txt", "loop/../link.txt"]
)
async def test_nothing_outside_the_folder_is_touched(ann, folder, path):
    outside = folder.parent / "other.txt"
    outside.write_text("private")
    (folder / "link.txt").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    (folder / "loop").symlink_to(folder / "loop")
    path = path.format(outside=outside)
    assert "private" not in await ann.refused("read_file", path=path)
    await ann.refused("write_file", path=path, content="changed")
    assert outside.read_text() == "private"


@pytest.mark.parametrize("path", [".env", ".git/config", "a/.hidden", "alias", ".link"])
async def test_hidden_files_are_not_written(ann, folder, path):
    (folder / "alias").symlink_to(folder / ".env")
    (folder / ".link").symlink_to(folder / "plain.txt")
    assert "hidden" in await ann.refused("write_file", path=path, content="x")
    assert sorted(file.name for file in folder.iterdir()) == [".link", "alias"]


async def test_large_binary_and_special_files_are_refused(ann, folder):
    (folder / "big.txt").write_text("x" * (MAX_BYTES + 1))
    (folder / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    os.mkfifo(folder / "pipe")
    assert "1,000,000 bytes" in await ann.refused("read_file", path="big.txt")
    assert "not a text file" in await ann.refused("read_file", path="photo.png")
    assert "not an ordinary file" in await ann.refused("read_file", path="pipe")
    assert "1,000,000 bytes" in await ann.refused("write_file", path="new.txt", content="é" * MAX_BYTES)
    assert "Can't write" in await ann.refused("write_file", path="big.txt/inner.txt", content="x")


async def test_appending_keeps_what_the_file_held(ann, folder):
    for line in ("eggs", "milk"):
        assert not (await ann.ok("write_file", path="list.txt", content=line, append=True))["replaced"]
    assert (folder / "list.txt").read_text() == "eggs\nmilk"
    (folder / "photo.txt").write_bytes(b"\x01\0\0\0\x02")
    await ann.refused("write_file", path="photo.txt", content="x", append=True)
    assert (folder / "photo.txt").read_bytes() == b"\x01\0\0\0\x02"
