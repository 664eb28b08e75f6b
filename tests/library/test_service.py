import asyncio
import io
import threading

import numpy as np
import pytest

from footnoter.core.errors import FootnoterError
from tests.support.pdfs import make_pdf

MARKER = "Zqxjvkwombat"


class TopicEmbedder:
    """Puts texts about animals on one axis and all others on the second."""

    def __init__(self, name="topics", problem=None):
        self.name, self.problem, self.ready = name, problem, problem is None
        self.entered, self.gate = threading.Event(), threading.Event()
        self.gate.set()

    def wait(self, timeout):
        return self.ready

    def embed_queries(self, texts):
        return np.array([[1, 0] if "dog" in t or "puppy" in t else [0, 1] for t in texts], np.float32)

    def embed_passages(self, texts):
        self.entered.set()
        self.gate.wait(30)
        return self.embed_queries(texts)


def add(library, data, name="a.pdf", owner="local", **options):
    return library.add(owner, name, io.BytesIO(data), **options)


async def code_of(awaitable):
    with pytest.raises(FootnoterError) as raised:
        await awaitable
    return raised.value.code


async def until(condition):
    async with asyncio.timeout(30):
        while not await condition():
            await asyncio.sleep(0.01)


def holding(folder, word):
    return [p for p in folder.rglob("*") if p.is_file() and word.lower().encode() in p.read_bytes().lower()]


def stored_files(folder):
    return [*(folder / "documents").iterdir(), *(folder / "scratch").iterdir()]


async def test_a_document_survives_a_restart_without_being_read_again(open_library):
    data = make_pdf("Kettle manual\nPlug: CEI 23-50", "", "Descaling takes an hour.")
    async with open_library() as library:
        document = await add(library, data, "../仕様\x00書.pdf", wait="ready")
    assert (document.filename, document.title, document.pages) == ("仕様書.pdf", "Kettle manual", 3)
    assert document.unreadable_pages == [2] and "Page 2 has no text" in document.warnings[0]
    async with open_library(parse_memory_mb=1) as library:
        assert await library.resolve("local", "仕様書.PDF") == document
        assert (await library.original("local", document.id)).read_bytes() == data
        assert await library.page_text("local", document.id, 1) == "Kettle manual\nPlug: CEI 23-50"
        assert await code_of(library.page_text("local", document.id, 4)) == "unknown_page"
        assert [p.page for p in await library.view("local").search("descale")] == [3]


async def test_refused_uploads_have_their_own_codes_and_leave_nothing(open_library, tmp_path):
    refusals = [
        (b"", None, "empty_file"),
        (bytes(range(256)), None, "unsupported_type"),
        (make_pdf("Cut short")[:200], None, "unreadable"),
        (make_pdf("", ""), None, "no_text"),
        (make_pdf("Locked", password="sesame"), None, "password_required"),
        (make_pdf("Locked", password="sesame"), "barley", "wrong_password"),
        (make_pdf("one", "two", "three"), None, "too_large"),
        (make_pdf("Padded") + bytes(2**20), None, "too_large"),
    ]
    async with open_library(max_pages=2, max_upload_mb=1) as library:
        for data, password, code in refusals:
            both = [code_of(add(library, data, password=password)) for _ in range(2)]
            assert await asyncio.gather(*both) == [code, code]
        assert await library.list("local", 10, None) == ([], None)
        assert stored_files(tmp_path) == []


@pytest.mark.parametrize(
    ("limit", "code"),
    [({"parse_timeout_seconds": 1e-6}, "parse_timeout"), ({"parse_memory_mb": 1}, "parse_out_of_memory")],
)
async def test_reading_is_capped(open_library, limit, code):
    async with open_library(**limit) as library:
        assert await code_of(add(library, make_pdf(*["Words\n" * 40] * 100))) == code


async def test_a_later_failure_shows_and_a_password_then_mends_it(library, tmp_path):
    data = make_pdf("The vault is green.", password="opensesame42")
    first = await add(library, data, wait="none")

    async def failed():
        return (await library.resolve("local", first.id)).error

    await until(failed)
    assert (await failed()).code == "password_required"
    second = await add(library, data, password="opensesame42")
    assert (second.id, second.error) == (first.id, None)
    assert (await library.original("local", first.id)).read_bytes() == data
    assert b"/Encrypt" not in (await library.viewable("local", first.id)).read_bytes()
    assert holding(tmp_path, "opensesame42") == []


async def test_bytes_decide_what_is_one_document_and_owners_are_apart(library):
    data = make_pdf("Apples")
    same = await asyncio.gather(*(add(library, data) for _ in range(5)))
    other = await add(library, make_pdf("Pears"))
    theirs = await add(library, data, owner="guest")
    first, cursor = await library.list("local", 1, None)
    second, end = await library.list("local", 1, cursor)
    assert ([d.id for d in first + second], end) == ([*{d.id for d in same}, other.id], None)
    assert await code_of(library.list("local", 1, "nonsense")) == "invalid_cursor"
    assert await code_of(library.resolve("local", "a.pdf")) == "ambiguous_document"
    assert await code_of(library.delete("local", theirs.id)) == "unknown_document"
    guest = library.view("guest")
    assert [p.document_id for p in await guest.search("apples pears")] == [theirs.id]
    assert await guest.search("pears", [other.id]) == await guest.passages(other.id) == []
    assert await guest.locate(other.id, 1, 0, 5) == []


async def test_a_delete_erases_every_trace(open_library, tmp_path):
    told = []
    async with open_library(TopicEmbedder(), lambda _, document_id: told.append(document_id)) as library:
        await add(library, make_pdf("Before"), wait="ready")
        data = make_pdf(*[f"The {MARKER} digs.\n" * 40] * 20, title=MARKER)
        document = await add(library, data, f"{MARKER}.pdf", wait="ready")
        await add(library, make_pdf("After"), wait="ready")
        (tmp_path / "copy.pdf").write_bytes(data)
        await library.delete("local", document.id)
        assert holding(tmp_path, MARKER[1:]) == []
        assert told == [document.id]
        assert {p.text for p in await library.view("local").search(MARKER)} == {"Before", "After"}


async def test_a_dropped_file_is_not_another_owners_to_delete(library, tmp_path, monkeypatch):
    removed = []
    monkeypatch.setattr("footnoter.library.dropped.remove_copies", lambda folder, *_: removed.append(folder))
    for owner, expected in (("ann", []), ("local", [tmp_path])):
        document = await library.add(owner, "same.pdf", io.BytesIO(make_pdf("Dropped")))
        await library.delete(owner, document.id)
        assert removed == expected


async def test_a_delete_during_reading_or_embedding_is_safe(open_library, tmp_path):
    embedder = TopicEmbedder()
    embedder.gate.clear()
    async with open_library(embedder) as library:
        embedding = await add(library, make_pdf(f"{MARKER} one"))
        await asyncio.to_thread(embedder.entered.wait, 30)
        assert [p.similarity for p in await library.view("local").search(MARKER)] == [None]
        reading = await add(library, make_pdf(*[MARKER] * 300), wait="none")
        await library.delete("local", reading.id)
        await library.delete("local", embedding.id)
        embedder.gate.set()
        kept = await add(library, make_pdf("Kept"), wait="ready")
        assert list(await library.view("local").documents()) == [kept.id]
    assert holding(tmp_path, MARKER) == []


async def test_vectors_come_when_a_model_turns_up_and_again_when_it_changes(open_library):
    async with open_library(TopicEmbedder(problem="No network.")) as library:
        document = await add(library, make_pdf("Tax law", "A dog barks"), wait="ready")
        assert "No network." in document.warnings[0]
        assert await library.view("local").search("puppy") == []
    for name in ("first", "second"):
        async with open_library(TopicEmbedder(name)) as library:
            view = library.view("local")
            await until(lambda view=view: view.search("puppy"))
            assert [(p.page, p.similarity) for p in await view.search("puppy")] == [(2, 1), (1, 0)]
            assert (await library.resolve("local", document.id)).warnings == []


async def test_reading_cut_short_by_a_stop_is_finished_at_the_next_start(open_library):
    async with open_library() as library:
        await add(library, make_pdf(*["Otters\n" * 40] * 300), wait="none")
    async with open_library() as library:
        await until(lambda: library.view("local").search("otter"))
        assert (await library.resolve("local", "a.pdf")).pages == 300


async def test_dropped_files_are_moved_in_and_bad_ones_stay(open_library, tmp_path):
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.7 and no more")
    (tmp_path / "good.PDF").write_bytes(make_pdf("Dropped"))

    async def moved():
        return not (tmp_path / "good.PDF").exists()

    async with open_library() as library:
        await until(moved)
        assert [d.filename for d in (await library.view("local").documents()).values()] == ["good.PDF"]
    assert (tmp_path / "bad.pdf").read_bytes() == b"%PDF-1.7 and no more"
