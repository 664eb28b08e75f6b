import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.errors import FootnoterError
from footnoter.llm.tokens import estimate_prompt_tokens
from footnoter.orchestrator.planning.analysis import read_analysis
from tests.support.library import EXAMPLES, MemoryLibrary
from tests.support.model import ScriptedModel, plan_reply, small_model, text_of
from tests.support.orchestration import StubAgent, ask, planned

INTERNAL, EXTERNAL = "internal_agent", "external_agent"
COMPARISON = "can you tell me from my italy-111 document how it compares with typical kettles in australia"


def agents(planning):
    return [step.agent for step in planning.plan.steps]


def files(planning):
    return [document.filename for document in planning.plan.documents]


async def test_the_model_picks_several_agents_and_writes_their_tasks():
    steps = [(INTERNAL, "Which plug is fitted?"), (EXTERNAL, "Which plug does Australia use?")]
    planning = await planned(COMPARISON, ScriptedModel(plan_reply(*steps)))
    assert [(step.agent, step.task) for step in planning.plan.steps] == steps
    assert (files(planning), planning.plan.source, planning.warnings) == (["Italy-111.pdf"], "llm", [])


async def test_the_model_may_pick_no_agent_or_a_document_of_its_own():
    assert agents(await planned("You have been wonderful", ScriptedModel(plan_reply()))) == []
    reply = plan_reply(INTERNAL, documents=["japan-111.pdf", "invented.pdf"])
    assert files(await planned("What about the Asian appliance?", ScriptedModel(reply))) == ["japan-111.pdf"]


@pytest.mark.parametrize(
    "reply",
    [
        f"Here you are:\n```json\n{plan_reply(INTERNAL, EXTERNAL)}\n```",
        "{steps: [{'agent': 'internal_agent',}, {'agent': 'external_agent'},],}",
        '{"steps": [{"agent": "internal_agent", "task": ""}, {"agent": "external_agent", "task": "Which pl',
        '{"agents": ["Internal Agent", "external", "invented_agent"]}',
        "I would ask internal_agent first and external_agent after that.",
    ],
)
async def test_a_malformed_reply_is_repaired_or_salvaged(reply):
    planning = await planned("Tell me about plugs", ScriptedModel(reply))
    assert (agents(planning), planning.plan.source) == ([INTERNAL, EXTERNAL], "llm")
    assert all(step.task for step in planning.plan.steps)


KEYS = st.sampled_from(["steps", "agents", "agent", "task", "documents", "question", "filename", INTERNAL])
VALUES = st.recursive(st.none() | st.integers() | KEYS, lambda v: st.lists(v) | st.dictionaries(KEYS, v))


@given(VALUES.map(json.dumps) | st.text('{}[]",:\\ ud8steps'), st.integers(0, 200))
def test_no_reply_crashes_the_reader_or_invents_an_agent(reply, cut):
    for text in (reply, reply[:cut]):
        analysis = read_analysis(text, [INTERNAL])
        assert analysis is None or {step.agent for step in analysis.steps} <= {INTERNAL}


@pytest.mark.parametrize("reply", ["I like trains.", '{"steps": [', FootnoterError("rate_limited", "Busy.")])
@pytest.mark.parametrize(
    ("query", "expected_agents", "expected_files"),
    [
        (COMPARISON, [INTERNAL, EXTERNAL], ["Italy-111.pdf"]),
        ("tell me more about the italy document i have", [INTERNAL], ["Italy-111.pdf"]),
        ("Why is the sea salty?", [EXTERNAL], []),
    ],
)
async def test_matching_plans_when_the_model_cannot(reply, query, expected_agents, expected_files):
    planning = await planned(query, ScriptedModel(reply))
    assert (agents(planning), files(planning)) == (expected_agents, expected_files)
    assert planning.plan.source == "fallback" and planning.warnings


@pytest.mark.parametrize(
    "naming", ["the italy document", "ITALY_111.PDF", "italy111", "the Italian spec", "my itlay file"]
)
async def test_a_loosely_named_file_is_used_whatever_the_model_says(naming):
    planning = await planned(f"What is in {naming}?", ScriptedModel(plan_reply(EXTERNAL)))
    assert files(planning) == ["Italy-111.pdf"] and planning.plan.documents[0].reason
    assert INTERNAL in agents(planning)


@pytest.mark.parametrize(
    ("filename", "query"),
    [("Résumé_Müller.pdf", "What is in the muller file?"), ("仕様書.pdf", "仕様書.pdfの電圧は?")],
)
async def test_names_in_other_scripts_are_matched(filename, query):
    library = MemoryLibrary({filename: ["Nothing much."], **EXAMPLES})
    assert files(await planned(query, library=library)) == [filename]


async def test_ticked_and_named_documents_are_combined():
    planning = await planned("Compare it with the japan document", ticked=["Italy-111.pdf"])
    assert files(planning) == ["Italy-111.pdf", "japan-111.pdf"]


@pytest.mark.parametrize("make_model", [ScriptedModel, small_model])
async def test_content_leads_to_an_unnamed_document_without_being_shown_to_the_planner(make_model):
    model = make_model(plan_reply(EXTERNAL))
    planning = await planned("How long does the cooker keep rice warm?", model)
    assert INTERNAL in agents(planning) and files(planning) == ["japan-111.pdf"]
    assert "12 hours" not in text_of(model.prompts[0])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tell me about the italy document", "Italy-111.pdf"),
        ("What is the total in invoice 731?", "invoice-731.pdf"),
        ("How long does the cooker keep rice warm?", "japan-111.pdf"),
    ],
)
async def test_a_thousand_documents_neither_hide_the_right_one_nor_swell_the_prompt(query, expected):
    invoices = {f"invoice-{n}.pdf": [f"The total due is €{n}."] for n in range(998)}
    model = ScriptedModel(plan_reply(INTERNAL))
    assert files(await planned(query, model, library=MemoryLibrary(EXAMPLES | invoices))) == [expected]
    assert estimate_prompt_tokens(model.prompts[0]) < 1500 and len(json.dumps(model.prompts[0].schema)) < 2000


async def test_the_fallback_finds_a_plugin_by_its_examples():
    plugin = StubAgent("sums_agent", examples=["Multiply two numbers"])
    assert agents(await planned("multiply these numbers", ScriptedModel("?"), agents=[plugin])) == [
        "sums_agent"
    ]


async def kettle_turn():
    model = ScriptedModel(plan_reply(INTERNAL), "The rated voltage is 230 V.")
    return await ask("What is the voltage in the italy document?", model)


async def test_a_follow_up_is_rewritten_and_keeps_its_documents():
    model = ScriptedModel(plan_reply(INTERNAL, question="What is the kettle's power?"))
    planning = await planned("and its power?", model, after=[await kettle_turn()])
    assert planning.plan.question == planning.plan.steps[0].task == "What is the kettle's power?"
    assert files(planning) == ["Italy-111.pdf"] and "voltage" in text_of(model.prompts[0])


async def test_a_follow_up_can_move_to_another_document_and_keep_its_subject():
    planning = await planned("and in japan?", ScriptedModel("?"), after=[await kettle_turn()])
    assert files(planning) == ["japan-111.pdf"] and "voltage" in planning.plan.steps[0].task


async def test_a_new_subject_leaves_the_documents_behind():
    model = ScriptedModel(plan_reply(EXTERNAL))
    planning = await planned("Who wrote Pride and Prejudice?", model, after=[await kettle_turn()])
    assert (agents(planning), files(planning)) == ([EXTERNAL], [])


async def test_a_follow_up_that_only_the_model_recognises_keeps_its_documents():
    model = ScriptedModel(plan_reply(INTERNAL, question="What is the kettle's rated power?"))
    planning = await planned("What is the rated power?", model, after=[await kettle_turn()])
    assert "Italy-111.pdf" in files(planning)


@pytest.mark.parametrize(
    ("question", "agent"),
    [
        ("Who is the CEO of the manufacturer?", INTERNAL),
        ("What's the landlord's phone number?", INTERNAL),
        ("Who is the CEO of Siemens?", EXTERNAL),
        ("Who is the CEO of AT&T?", EXTERNAL),
        ("What is a landlord?", EXTERNAL),
    ],
)
async def test_a_role_with_no_owner_named_is_sought_in_the_documents(question, agent):
    assert agents(await planned(question, small_model(plan_reply(EXTERNAL)))) == [agent]


async def test_a_role_belongs_to_the_subject_of_the_last_answer():
    first = await ask("Tell me about Siemens", small_model(plan_reply(EXTERNAL), "It makes trains."))
    planning = await planned("Who is the CEO?", small_model(plan_reply(EXTERNAL)), after=[first])
    assert agents(planning) == [EXTERNAL]
