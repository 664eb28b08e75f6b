from footnoter.library.dropped import take_in
from tests.support.pdfs import make_pdf


async def test_only_real_pdfs_are_taken_from_the_data_folder(tmp_path):
    files = {"a.PDF": make_pdf("Words"), "notes.txt": b"Words", "sign-in.pdf": b"<html>Please sign in"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    added = []

    async def add(name, _):
        added.append(name)

    await take_in(tmp_path, add)
    assert added == ["a.PDF"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes.txt", "sign-in.pdf"]
