import pytest

from tests.support.model import ScriptedModel, plan_reply, small_model, text_of
from tests.support.orchestration import StubAgent, ask

BOTH = plan_reply(("internal_agent", "Which plug is fitted?"), ("external_agent", "Australian plugs?"))


async def test_its_answer_is_labelled_as_general_knowledge():
    model = ScriptedModel(plan_reply("external_agent"), "Rivers carry salt to the sea [1].")
    result = (await ask("Why is the sea salty?", model)).result
    assert [claim.source for claim in result.claims] == ["model"]
    assert (result.citations, result.plan.documents) == ([], [])
    assert "general knowledge" in result.answer.lower() and "[1]" not in result.answer


@pytest.mark.parametrize("make_model", [ScriptedModel, small_model])
async def test_it_sees_no_document_text_from_this_turn_or_an_earlier_one(make_model):
    repairs = "Repairs are handled by the service centre in Bologna."
    first = await ask(
        "Who repairs it, per my italy document?", make_model(plan_reply("internal_agent"), repairs)
    )
    model = make_model(
        BOTH, "The plug is Type L, to CEI 23-50.", "Australia uses Type I.", "The plugs differ."
    )
    run = await ask(
        "How does my italy document compare with typical kettles in Australia?", model, after=[first]
    )
    assert [step.agent for step in run.result.steps] == ["internal_agent", "external_agent"]
    assert not any(fact in text_of(model.prompts[2]) for fact in ("Bologna", "23-50", "2200"))


async def test_a_plugin_gets_no_documents_unless_it_asks():
    plugin = StubAgent("poet_agent")
    model = ScriptedModel(plan_reply("internal_agent", "poet_agent"), "The plug is Type L.", "A poem.")
    await ask("A poem on the plug in my italy document", model, agents=[plugin])
    ((_, context),) = plugin.calls
    assert context.library is None and not context.documents and not context.earlier_steps


async def test_it_remembers_earlier_general_turns():
    first = await ask("Who wrote Emma?", ScriptedModel(plan_reply("external_agent"), "Jane Austen wrote it."))
    model = ScriptedModel(plan_reply("external_agent", question="When did she die?"), "She died in 1817.")
    await ask("When did she die?", model, after=[first])
    assert "Jane Austen wrote it." in [message.content for message in model.prompts[1].messages]
