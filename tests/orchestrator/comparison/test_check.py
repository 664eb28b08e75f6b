import json

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.orchestrator.comparison import check
from tests.support.app import streamed_answer
from tests.support.library import BOX, KETTLE, MemoryLibrary
from tests.support.model import ScriptedModel, plan_reply, small_model, text_of
from tests.support.orchestration import ask

RULES = """Rules for kettles in Australia

1. The rated power must not exceed 2.4 kW.
2. The plug must be Type I.
3. The warranty must last at least 2 years.
4. The noise level must not exceed 70 dB."""
QUESTION = "Does Italy-111.pdf meet rules.pdf?"
ABROAD = "What must change in my italy document for Brazil?"
PLAN = plan_reply("internal_agent")
DOWN = FootnoterError("provider_unavailable", "The model is down.")


def library_of(spec=KETTLE, rules=RULES, **fields):
    library = MemoryLibrary({"rules.pdf": [rules]})
    library.add("Italy-111.pdf", spec, **fields)
    return library


def verdicts(run):
    return {row.requirement: row.verdict for row in run.result.comparison.rows}


@pytest.mark.parametrize("make_model", [lambda: None, lambda: small_model(PLAN)])
async def test_the_table_is_right_and_quotes_both_sides_by_code_alone(make_model):
    library = library_of()
    run = await ask(QUESTION, make_model(), library=library)
    result = run.result
    expected = {"Rated power": "met", "Plug": "not_met", "Warranty": "met", "Noise level": "not_stated"}
    assert verdicts(run) == expected
    assert result.answer.startswith("**Italy-111.pdf does not meet rules.pdf.** What must change: Plug.")
    assert streamed_answer(run.events) == result.answer and result.answer.count("| --- |\n") == 1
    for citation in result.citations:
        page = library.pages[citation.document_id][citation.page - 1]
        assert page[citation.start :].startswith(citation.quote) and citation.boxes == [BOX]
    quotes = {citation.n: citation.quote for citation in result.citations}
    plug = result.comparison.rows[1]
    assert [quotes[n] for n in plug.stated_citations] == ["Plug: Type L, to CEI 23-50"]
    assert quotes[plug.required_citations[0]].endswith("The plug must be Type I.")
    assert [result.answer[c.start : c.end] for c in result.claims] == [c.text for c in result.claims]
    assert {claim.source for claim in result.claims} == {"document"}
    assert [coverage.complete for coverage in result.coverage] == [True, True]


@pytest.mark.parametrize("gap", ["pending_pages", "unreadable_pages"])
async def test_silence_proves_nothing_while_a_page_is_unread(gap):
    run = await ask(QUESTION, library=library_of([*KETTLE, ""], **{gap: [4]}))
    assert verdicts(run)["Noise level"] == "unclear" and verdicts(run)["Plug"] == "not_met"
    assert "Italy-111.pdf was not checked in full" in run.result.warnings[0]


async def test_rules_that_still_wait_for_ocr_give_no_table_and_say_why():
    library = MemoryLibrary({"Italy-111.pdf": KETTLE})
    library.add("rules.pdf", [""], pending_pages=[1])
    result = (await ask(QUESTION, library=library)).result
    assert (result.status, result.comparison) == (
        "not_found",
        None,
    ) and "still being read" in result.warnings[0]


async def test_a_recalled_value_that_code_cannot_compare_stands_beside_its_label():
    library = MemoryLibrary({"Italy-111.pdf": ["Kettle\n\nConformity mark: CE"]})
    (row,) = (
        await ask(ABROAD, small_model(PLAN, "- Conformity mark: local"), library=library)
    ).result.comparison.rows
    assert (row.stated, row.required) == ("CE", "local")


async def test_silence_proves_nothing_in_another_language():
    run = await ask(QUESTION, library=library_of(["Il bollitore è della serie che spegne con una molla."]))
    assert set(verdicts(run).values()) == {"unclear"}


async def test_a_long_document_keeps_to_the_budget_unless_thorough(monkeypatch):
    monkeypatch.setattr(check, "READING_SECONDS", 0)
    library = library_of([*KETTLE, *["It is blue."] * 120, "Noise level: 75 dB"])
    quick = await ask(QUESTION, library=library)
    coverage = quick.result.coverage[1]
    assert verdicts(quick)["Noise level"] == "unclear"
    assert 124 in coverage.left_out and coverage.thorough_seconds and not coverage.complete
    thorough = await ask(QUESTION, library=library, thorough=True)
    assert verdicts(thorough)["Noise level"] == "not_met" and thorough.result.coverage[1].complete
    assert any(event.type == "progress" and "Reading" in event.message for event in thorough.events)


async def test_a_table_that_stops_early_says_so_and_claims_no_more(monkeypatch):
    monkeypatch.setattr(check, "MOST_REQUIREMENTS", 1)
    result = (await ask(QUESTION, library=library_of())).result
    assert "Only the first 1 of 4 requirements" in result.answer and not result.coverage[0].complete
    assert result.answer.startswith("**Italy-111.pdf meets what was checked of rules.pdf.**")


async def test_a_question_about_one_requirement_gets_that_row():
    run = await ask("Does Italy-111.pdf meet the warranty rule in rules.pdf?", library=library_of())
    assert verdicts(run) == {"Warranty": "met"} and "1 of the 4" in run.result.answer


async def test_each_of_two_subjects_has_rows_of_its_own():
    library = library_of()
    library.add("other.pdf", ["Plug: Type I"])
    found = verdicts(await ask("Do Italy-111.pdf and other.pdf meet rules.pdf?", library=library))
    assert (found["Plug (Italy-111.pdf)"], found["Plug (other.pdf)"]) == ("not_met", "met")
    assert found["Warranty (other.pdf)"] == "not_stated"


@pytest.mark.parametrize(
    ("statement", "verdict", "expected"),
    [(1, "not_met", "not_met"), (1, "met", "unclear"), (9, "met", "unclear"), (True, "not_met", "unclear")],
)
async def test_a_capable_model_may_pair_statements_but_code_compares_them(statement, verdict, expected):
    model = ScriptedModel(PLAN, json.dumps({"statement": statement, "verdict": verdict}))
    library = library_of(["Kettle", "Hum when boiling: 75 dB"], "The noise must not exceed 70 dB.")
    assert verdicts(await ask(QUESTION, model, library=library)) == {"Noise": expected}


async def test_another_parts_number_is_no_lower_version():
    library = library_of(["The weight of part P2 is 4 kg."], "The weight of part P17 must not exceed 18 kg.")
    assert list(verdicts(await ask(QUESTION, library=library)).values()) == ["unclear"]


async def test_a_failing_model_leaves_the_table_that_code_made():
    library = library_of(["Kettle", "Hum when boiling: 75 dB"], "The noise must not exceed 70 dB.")
    run = await ask(QUESTION, ScriptedModel(PLAN, DOWN), library=library)
    assert verdicts(run) == {"Noise": "unclear"} and "The model is down" in run.result.warnings[0]


async def test_likeness_in_meaning_keeps_a_row_from_not_stated_and_no_more():
    library = library_of(["Kettle", "Little fingers can't open it."], "It must have a child lock.")

    async def closeness(query, texts):
        return [0.8 * ("fingers" in text) for text in texts]

    library.closeness = closeness
    (row,) = (await ask(QUESTION, library=library)).result.comparison.rows
    assert (row.verdict, row.stated) == ("unclear", "Little fingers can't open it")


@pytest.mark.parametrize("make_model", [ScriptedModel, small_model])
async def test_what_the_model_recalls_is_always_to_verify(make_model):
    model = make_model(PLAN, "- Voltage: 127 V or 230 V\n- Plug: Type N\n- Conformity mark: INMETRO")
    run = await ask(ABROAD, model)
    result, rows = run.result, run.result.comparison.rows
    assert verdicts(run) == dict.fromkeys(["Voltage", "Plug", "Conformity mark"], "to_verify")
    assert [row.reason for row in rows] == [
        "Seems to agree.",
        "Seems to differ.",
        "Not found in the document.",
    ]
    assert result.comparison.rules is None and "Upload the rules" in result.answer
    assert [claim.source for claim in result.claims] == ["document", "model", "document", "model", "model"]
    assert [step.agent for step in result.steps] == ["internal_agent", "external_agent"]
    assert "2200" not in text_of(model.prompts[1])


@pytest.mark.parametrize(
    "make_model", [lambda: None, lambda: ScriptedModel(PLAN, DOWN), lambda: small_model(PLAN, "Hm.")]
)
async def test_without_rules_or_a_list_it_shows_what_differs_between_markets(make_model):
    rows = (await ask(ABROAD, make_model())).result.comparison.rows
    assert [(row.requirement, row.required, row.verdict) for row in rows] == [
        ("Rated voltage", "Not known", "to_verify"),
        ("Plug", "Not known", "to_verify"),
    ]


async def test_rules_that_the_model_gives_in_prose_are_not_lost():
    run = await ask(ABROAD, ScriptedModel(PLAN, "Brazil has its own rules. The plug must be Type N."))
    rows = {row.required: row for row in run.result.comparison.rows}
    assert len(rows) > 2 and rows["The plug must be Type N"].stated.startswith("Type L")
    assert run.result.plan.source == "llm"


async def test_a_malformed_plan_still_gives_the_table_and_says_so():
    result = (await ask(ABROAD, ScriptedModel("???", "- Plug: Type N"))).result
    assert result.plan.source == "fallback" and "keyword" in result.warnings[0] and result.comparison


async def test_a_resumed_run_keeps_the_models_list():
    whole = await ask(ABROAD, ScriptedModel(PLAN, "- Plug: Type N"))
    cut = max(n for n, event in enumerate(whole.events) if event.type == "step_finished")
    resumed = await ask(ABROAD, ScriptedModel(), earlier=whole.events[: cut + 1])
    assert resumed.result.comparison == whole.result.comparison and len(resumed.result.steps) == 2


async def test_markup_in_a_document_stays_in_its_cell():
    library = library_of(["Kettle", "Plug: Type L | <b>x</b> [9] **y**"], "The plug must be Type I.")
    row = (await ask(QUESTION, library=library)).result.answer.splitlines()[-1]
    assert r"Type L \| \<b\>x\</b\> \[9\]" in row and row.replace(r"\|", "").count("|") == 6
