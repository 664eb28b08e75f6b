import pytest

from footnoter.agents.base import Answer
from footnoter.agents.intents import Intents
from footnoter.core.errors import FootnoterError
from footnoter.orchestrator.orchestrator import orchestrate
from footnoter.orchestrator.planning.planner import Planner
from tests.support.app import streamed_answer
from tests.support.library import BOX
from tests.support.model import ScriptedModel, plan_reply, small_model, text_of
from tests.support.orchestration import StubAgent, ask, make_job

COMPARISON = "can you tell me from my italy-111 document how it compares with typical kettles in australia"
BOTH = plan_reply(("internal_agent", "Which plug is fitted?"), ("external_agent", "Australian plugs?"))
FITTED, NEEDED = "The plug is Type L.", "Australia uses Type I plugs."
DOWN = FootnoterError("provider_unavailable", "The model is down.")
either_size = pytest.mark.parametrize("make_model", [ScriptedModel, small_model])


def labels(run):
    assert streamed_answer(run.events) == run.result.answer
    return {claim.text: claim.source for claim in run.result.claims}


@either_size
async def test_a_greeting_takes_one_call(make_model):
    result = (await ask("Hello there!", make_model("Hello."), ticked=["Italy-111.pdf"])).result
    assert (result.answer, result.plan.steps, result.plan.source) == ("Hello.", [], "direct")
    assert result.usage.llm_calls == 1


@either_size
async def test_a_document_question_takes_two_calls_and_streams(make_model):
    run = await ask("Which plug, per my italy document?", make_model(plan_reply("internal_agent"), FITTED))
    assert labels(run) == {FITTED: "document"} and run.result.usage.llm_calls == 2
    assert [(citation.page, citation.boxes) for citation in run.result.citations] == [(1, [BOX])]
    types = [event.type for event in run.events]
    assert types.index("answer_delta") < types.index("step_finished") and "answer_reset" not in types


@either_size
async def test_a_comparison_takes_four_calls_and_synthesis_sees_both_findings(make_model):
    model = make_model(BOTH, FITTED, NEEDED, f"{FITTED} {NEEDED}")
    run = await ask(COMPARISON, model)
    assert labels(run) == {FITTED: "document", NEEDED: "model"} and run.result.usage.llm_calls == 4
    assert FITTED in text_of(model.prompts[3]) and NEEDED in text_of(model.prompts[3])


@either_size
async def test_a_figure_invented_from_the_documents_does_not_pass_as_general_knowledge(make_model):
    invented = "The rated power is 1500 W."
    run = await ask(COMPARISON, make_model(BOTH, f"{FITTED} {invented}", NEEDED, DOWN))
    assert labels(run) == {FITTED: "document", invented: "unsupported", NEEDED: "model"}


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ((DOWN, NEEDED), {NEEDED: "model"}),
        (("NOT_FOUND", NEEDED), {NEEDED: "model"}),
        ((FITTED, ["Austr", DOWN]), {FITTED: "document"}),
        ((FITTED, NEEDED, ["Half a sent", DOWN]), {FITTED: "document", NEEDED: "model"}),
    ],
    ids=["internal fails", "internal finds nothing", "external fails", "synthesis fails"],
)
async def test_when_one_part_fails_the_rest_answer_with_a_warning(replies, expected):
    run = await ask(COMPARISON, ScriptedModel(BOTH, *replies))
    assert (run.result.status, labels(run), len(run.result.warnings)) == ("answered", expected, 1)


async def test_a_plugins_crash_is_a_failed_step():
    model = ScriptedModel(plan_reply("buggy_agent", "external_agent"), NEEDED)
    run = await ask("Australian plugs?", model, agents=[StubAgent("buggy_agent", KeyError("oops"))])
    assert [step.status for step in run.result.steps] == ["failed", "answered"]
    assert "buggy_agent" in run.result.warnings[0] and labels(run) == {NEEDED: "model"}


async def test_when_every_agent_fails_so_does_the_run():
    run = await ask("Why is the sea salty?", ScriptedModel(plan_reply("external_agent"), ["Because", DOWN]))
    assert (run.result.status, run.result.error.code) == ("failed", "provider_unavailable")
    assert streamed_answer(run.events) == ""


async def test_an_empty_reply_is_not_an_answer():
    result = (await ask("Why is the sea salty?", ScriptedModel(plan_reply("external_agent"), ""))).result
    assert result.status != "answered"


async def test_a_question_back_to_the_person_stops_the_run():
    asker = StubAgent("asking_agent", Answer("Which day?", "needs_input"))
    run = await ask("Book it", ScriptedModel(plan_reply("asking_agent", "external_agent")), agents=[asker])
    assert (run.result.status, run.result.answer) == ("needs_input", "Which day?")


async def test_a_resumed_run_keeps_its_plan_evidence_and_finished_steps():
    whole = await ask(COMPARISON, ScriptedModel(BOTH, FITTED, NEEDED, f"{FITTED} {NEEDED}"))
    types = [event.type for event in whole.events]
    for cut, replies in [("step_finished", [NEEDED]), ("answer_delta", [])]:
        model = ScriptedModel(*replies, f"{FITTED} {NEEDED}")
        resumed = await ask(COMPARISON, model, earlier=whole.events[: types.index(cut) + 1])
        assert labels(resumed) == labels(whole) and resumed.result.citations == whole.result.citations


async def test_a_question_that_leaves_no_room_for_the_document_says_so():
    model = ScriptedModel(plan_reply("internal_agent"), context_tokens=4096)
    query = "Which plug is fitted? " + "Here is some background. " * 700
    result = (await ask(query, model, ticked=["Italy-111.pdf"])).result
    assert result.status == "failed" and result.error.code == "context_overflow"


async def test_small_talk_that_is_cut_off_is_taken_back():
    events, model = [], ScriptedModel(["Hello", " and", FootnoterError("provider_unavailable", "Cut.")])
    with pytest.raises(FootnoterError, match="Cut"):
        await orchestrate(await make_job("hello", model, emit=events.append), Planner(Intents()))
    assert events[-1].type == "answer_reset"
