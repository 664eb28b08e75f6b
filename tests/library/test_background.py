"""The background pass, with a stand-in for the OCR worker. `ocr/` tests the real one."""

import asyncio
import threading
from collections import defaultdict

import pytest

from footnoter.core.activity import Activity
from footnoter.core.errors import FootnoterError
from footnoter.jobs import JobInterruptedError
from footnoter.library import background, slow_pages
from tests.library.test_service import TopicEmbedder, add, code_of, holding, until
from tests.support.scans import picture, scanned_pdf

SCAN = picture("Scanned")
BOX = (0.1, 0.2, 0.3, 0.4)


class StandInOcr:
    """Reads page n as "Scannedn dog". Pages in `held` wait, and `faults` are raised in turn."""

    def __init__(self):
        self.asked, self.held, self.faults = [], set(), defaultdict(list)
        self.interrupted, self.closed = threading.Event(), False

    def open(self, _config):
        self.closed = False
        return self

    def call(self, _task, abandon, number, **_):
        self.asked.append(number)
        while number in self.held:
            if abandon.wait(0.01) or self.closed:
                self.interrupted.set()
                raise JobInterruptedError
        if self.faults[number]:
            raise FootnoterError(self.faults[number].pop(), "The reader failed.")
        return {"page": {"text": f"Scanned{number} dog"}, "words": [[0, 8, 1, *BOX]], "unclear": False}

    def rest(self):
        pass

    def close(self):
        self.closed = True

    async def reaches(self, number):
        async def asked():
            return number in self.asked

        await until(asked)


@pytest.fixture(autouse=True)
def ocr(monkeypatch):
    stand_in = StandInOcr()
    monkeypatch.setattr(slow_pages, "ocr_workers", stand_in.open)
    return stand_in


async def test_pages_come_one_by_one_and_a_restart_repeats_none(open_library, ocr):
    data = scanned_pdf("Typed text", SCAN, SCAN, SCAN)
    ocr.held = {3}
    async with open_library(TopicEmbedder()) as library:
        assert (await add(library, data)).status == "searchable"
        await ocr.reaches(3)
        document = await library.resolve("local", "a.pdf")
        assert (document.status, document.pending_pages, document.progress) == ("searchable", [3, 4], 0.333)
        assert {p.page for p in await library.view("local").search("typed dog")} == {1, 2}
    ocr.held = set()
    async with open_library(TopicEmbedder()) as library:
        await add(library, scanned_pdf("Another file"))
        document = await add(library, data, wait="ready")
        assert (document.pending_pages, document.progress, document.warnings) == ([], None, [])
        assert ocr.asked == [2, 3, 3, 4]
        view = library.view("local")
        assert {p.page for p in await view.search("puppy", [document.id]) if p.similarity} == {2, 3, 4}
        assert await view.locate(document.id, 4, 0, 8) == [BOX]


async def test_a_bad_page_costs_only_itself(library, ocr):
    ocr.faults |= {1: ["parse_timeout"], 2: ["unreadable"], 3: ["parse_out_of_memory"] * 2}
    document = await add(library, scanned_pdf(*[SCAN] * 4), wait="ready")
    assert document.unreadable_pages == [1, 3] and "Pages 1, 3 have no text" in document.warnings[0]
    assert [p.page for p in await library.view("local").passages(document.id)] == [2, 4]
    ocr.faults[1] = ["parse_timeout"]
    assert await code_of(add(library, scanned_pdf(SCAN), wait="ready")) == "parse_timeout"


async def test_a_short_scan_overtakes_a_long_one_and_a_delete_stops_ocr(library, ocr, tmp_path):
    ocr.held = {2, 3}
    long = await add(library, scanned_pdf(*[SCAN] * 5))
    await ocr.reaches(2)
    short = await add(library, scanned_pdf(SCAN), "b.pdf")
    ocr.held.remove(2)
    await ocr.reaches(3)
    await library.delete("local", short.id)
    assert ocr.asked == [1, 2, 1, 3] and not ocr.interrupted.is_set()
    await library.delete("local", long.id)
    assert await asyncio.to_thread(ocr.interrupted.wait, 30)
    await add(library, scanned_pdf("Typed text"), wait="ready")
    assert ocr.asked == [1, 2, 1, 3] and holding(tmp_path, "Scanned2") == []


async def test_ocr_gives_way_to_a_question_unless_that_waits_for_it(open_library, ocr):
    class Watched(Activity):
        refusals = 0

        def wait_until_quiet(self, timeout):
            quiet = super().wait_until_quiet(0.01)
            self.refusals += not quiet
            return quiet

    async def gave_way():
        return activity.refusals > 3

    activity = Watched()
    async with open_library(activity=activity) as library:
        with activity.foreground():
            await add(library, scanned_pdf(SCAN))
            await until(gave_way)
            assert ocr.asked == []
            with Activity.standing_aside():
                assert activity.wait_until_quiet(0)
                await ocr.reaches(1)
            assert not activity.wait_until_quiet(0)


async def test_text_that_no_question_has_seen_is_replaced_while_questions_run(open_library, monkeypatch):
    monkeypatch.setattr(background, "_LONGEST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(background, "_LONGEST_PAUSE_TO_REPLACE_SECONDS", 3600)
    activity = Activity()
    async with open_library(activity=activity) as library, asyncio.timeout(120):
        with activity.foreground():
            document = await add(library, scanned_pdf((SCAN, "Stamp")), wait="ready")
        assert await library.page_text("local", document.id, 1) == "Scanned1 dog"


async def test_pages_left_while_ocr_is_off_are_read_once_it_is_on(open_library, ocr):
    data = scanned_pdf("Typed text", SCAN)
    async with open_library(ocr=False) as library:
        document = await add(library, data, wait="ready")
        assert document.unreadable_pages == [2] and "FOOTNOTER_OCR=true" in document.warnings[0]
        with pytest.raises(FootnoterError, match="needs OCR, which is off"):
            await add(library, scanned_pdf(SCAN))
    assert ocr.asked == []
    ocr.faults[2] = ["ocr_unavailable"]
    for unread in ([2], []):
        async with open_library() as library:
            await add(library, scanned_pdf(f"Starts the jobs {unread}"))
            document = await add(library, data, wait="ready")
            assert (document.unreadable_pages, len(document.warnings)) == (unread, len(unread))


async def test_an_answer_on_its_way_finds_its_words_on_a_page_that_was_replaced(library, ocr, monkeypatch):
    read = {"page": {"text": "Body\nStamp"}, "words": [[0, 4, 1, 0, 0, 1, 1], [5, 10, 2, *BOX]]}
    gate = threading.Event()
    monkeypatch.setattr(ocr, "call", lambda *_, **__: gate.wait(30) and read | {"unclear": False})
    data = scanned_pdf((SCAN, "Stamp"))
    document = await add(library, data)
    view = library.view("local")
    (stamp,) = await view.search("stamp")
    gate.set()
    await add(library, data, wait="ready")
    assert await library.page_text("local", document.id, 1) == "Body\nStamp"
    assert await view.locate(document.id, 1, stamp.start, stamp.end) == [BOX]
