import asyncio
import sys
import threading

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.core.events import Thought, ToolReturned
from footnoter.core.results import Comparison, ComparisonRow, Request
from footnoter.orchestrator.comparison.table import TableText
from footnoter.orchestrator.orchestrator import Outcome
from footnoter.runs.screening.hook import Hook, load_hook
from footnoter.runs.screening.screen import Screen
from footnoter.runs.screening.texts import WITHHELD, FilteredTexts
from footnoter.settings import load_settings
from footnoter.wiring import open_services

SECRET = "quokka"


def raising(text, about):
    raise ValueError(text)


async def sleeping(text, about):
    await asyncio.sleep(3600)


async def test_a_filter_that_raises_hangs_or_returns_nothing_blocks(caplog):
    released = threading.Event()
    for method in (raising, sleeping, lambda *_: released.wait(), lambda *_: None, lambda *_: sys.exit()):
        screen = Screen(Hook(method, method, seconds=0.05))
        with pytest.raises(FootnoterError, match="nothing was let through"):
            await screen.request(Request(query=SECRET))
        texts = FilteredTexts(screen)
        assert (await texts.event(Thought(text=SECRET))).text == WITHHELD
        with pytest.raises(FootnoterError, match="nothing was let through"):
            await texts.outcome(Outcome("answered", SECRET))
    released.set()
    assert "ValueError" in caplog.text and SECRET not in caplog.text


async def test_a_question_is_rewritten_once_and_the_filter_knows_who_asks():
    async def signing(text, about):
        return f"{text} ({about.part} by {about.username})"

    screen = Screen(Hook(signing, None, 5), "ann")
    assert (
        await screen.request(await screen.request(Request(query="Why?")))
    ).query == "Why? (question by ann)"


async def test_tables_and_structured_results_are_filtered():
    texts = FilteredTexts(Screen(Hook(None, lambda text, _: text.replace(SECRET, "x"), 5)))
    row = ComparisonRow(
        requirement="Pet", required="a cat", stated=f"a {SECRET}", verdict="not_met", reason=SECRET
    )
    table = Comparison(subject="a.pdf", rules="b.pdf", rows=[row])
    written = TableText(table)
    outcome = await texts.outcome(Outcome("answered", written.text, [], written.claims, comparison=table))
    assert SECRET not in repr(outcome) and [claim.text for claim in outcome.claims] == ["a x", "a cat"]

    call = {"name": "t", "arguments": {}, "result": "", "is_error": False, "server": "s", "milliseconds": 1}
    for data, kept in (({"a": [{"b": SECRET}]}, None), ({"a": [1]}, {"a": [1]})):
        assert (await texts.event(ToolReturned(**call, wiring="http", data=data))).data == kept


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("rules", "module:object"),
        ("absent_rules:Rules", "No module named"),
        ("odd_rules:Absent", "no attribute"),
        ("odd_rules:Empty", "neither"),
        ("odd_rules:Short", r"takes \(text, about\)"),
    ],
)
async def test_a_broken_setting_stops_the_start(data_dir, tmp_path, monkeypatch, name, said):
    (tmp_path / "odd_rules.py").write_text(
        "from footnoter.core.filters import Filter\n"
        "class Empty(Filter): pass\n"
        "class Short(Filter):\n    def answer(self, text): return text\n"
        "class Asking(Filter):\n    def question(self, text, about): return text\n"
    )
    assert not Screen(load_hook("odd_rules:Asking", 5)).reads_answers
    monkeypatch.setenv("FOOTNOTER_FILTER", name)
    with pytest.raises(FootnoterError, match=f"^FOOTNOTER_FILTER: .*{said}"):
        async with open_services(load_settings()):
            pass
