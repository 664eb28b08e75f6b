import re
from dataclasses import replace

import pytest

from tests.support.library import MemoryLibrary
from tests.support.model import Always, ScriptedModel, plan_reply, small_model, text_of
from tests.support.orchestration import ask

PLAN = plan_reply("internal_agent")
FILLER = "Routine checks of the pumps found nothing unusual. " * 8


def log(pages):
    texts = [
        f"The crew replaced valve number {n} in the north hall.\n\n{FILLER}" for n in range(1, pages + 1)
    ]
    return MemoryLibrary({"log.pdf": texts})


def first_valve(prompt):
    return re.search(r"The crew replaced valve number \d+ in the north hall\.", text_of(prompt))[0]


async def test_a_quick_model_reads_everything_in_passes_with_progress():
    run = await ask("Summarise log.pdf", ScriptedModel(PLAN, Always(first_valve)), library=log(200))
    fractions = [event.fraction for event in run.events if event.type == "progress"]
    assert len(fractions) > 2 and fractions == sorted(fractions)
    assert run.result.coverage[0].complete and run.result.citations[0].page == 1


async def test_a_slow_model_keeps_to_its_time_and_offers_the_rest():
    model = small_model(PLAN, first_valve, reading_speed=20, writing_speed=8)
    result = (await ask("Summarise log.pdf", model, library=log(200))).result
    (coverage,) = result.coverage
    assert {(page - 1) // 50 for page in coverage.read} == {0, 1, 2, 3}
    assert {(citation.page - 1) // 50 for citation in result.citations} == {0, 1, 2, 3}
    assert coverage.left_out and not coverage.complete and coverage.thorough_seconds > 1000
    assert "thorough: true" in result.warnings[0]


async def test_thorough_reads_every_page_however_slow_the_model():
    model = small_model(PLAN, Always(first_valve), reading_speed=20)
    run = await ask("Summarise log.pdf", model, library=log(40), thorough=True)
    read = " ".join(map(text_of, model.prompts))
    assert all(f"valve number {n} " in read for n in range(1, 41))
    assert run.result.coverage[0].complete and run.result.coverage[0].thorough_seconds is None


async def test_items_from_every_pass_are_counted_by_code_and_invented_ones_dropped():
    def every_valve(prompt):
        return "\n".join([*re.findall(r"valve number \d+", text_of(prompt)), "a golden unicorn"])

    model = ScriptedModel(PLAN, Always(every_valve), context_tokens=2048)
    run = await ask("List all valves that were replaced", model, library=log(30), ticked=["log.pdf"])
    assert len(re.findall(r"^- valve", run.result.answer, re.MULTILINE)) == 30 and len(model.prompts) > 3
    assert "unicorn" not in run.result.answer and run.result.coverage[0].complete
    assert [citation.page for citation in run.result.citations] == list(range(1, 31))


async def test_without_a_model_each_part_is_quoted():
    result = (await ask("Summarise log.pdf", library=log(24))).result
    assert len(result.citations) >= 10 and {claim.source for claim in result.claims} == {"document"}


@pytest.mark.parametrize(
    ("question", "pages"),
    [
        ("Summarise section 3 of log.pdf", [3]),
        ("Summarise pages 2-4 of log.pdf", [2, 3, 4]),
        ("Summarise log.pdf in 50 words", [1, 2, 3, 4, 5]),
    ],
)
async def test_a_number_names_a_part_or_a_length(question, pages):
    library = log(5)
    library._passages["doc-1"] = [replace(p, section=f"{p.page}. Works") for p in library._passages["doc-1"]]
    run = await ask(question, small_model(PLAN, first_valve), library=library)
    (coverage,) = run.result.coverage
    assert (coverage.read, coverage.complete) == (pages, len(pages) == 5)


async def test_passes_without_a_note_end_in_quotes():
    model = ScriptedModel(PLAN, Always("NONE"), context_tokens=2048)
    result = (await ask("Summarise log.pdf", model, library=log(24))).result
    assert len(result.citations) >= 10 and "NONE" not in result.answer


async def test_a_small_model_counts_nothing_from_a_partial_read():
    model = small_model(PLAN, "There are 212 valves.", reading_speed=20)
    result = (await ask("How many valves are listed?", model, library=log(200), ticked=["log.pdf"])).result
    assert result.status == "not_found" and "thorough" in result.answer


async def test_a_note_with_an_invented_number_or_an_echoed_tag_is_dropped():
    reply = "<sources>\nThe crew replaced valve number 2\nThe crew replaced valve number 77"
    model = ScriptedModel(PLAN, reply)
    result = (await ask("How many valves are listed?", model, library=log(3), ticked=["log.pdf"])).result
    assert result.answer.startswith("Valves counted: 1")
