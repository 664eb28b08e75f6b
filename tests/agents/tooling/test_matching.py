import pytest

from footnoter.agents.intents import Intents
from footnoter.agents.tooling.matching import Matcher
from footnoter.core.tools import Tool
from tests.support.tooling import OWNER, ToolModel, act, names


async def matcher(hub, server):
    await hub.settled(60)
    ready = await hub.toolset(OWNER).ready(server)
    return Matcher({tool.name: tool for tool in ready.tools}, ready.skills, Intents())


async def test_only_what_is_wanted_is_asked_for(hub):
    travel = await matcher(hub, "travel")
    for message in [
        "Book a hotel in Rome for 2 nights. I won't need a car.",
        "Book a hotel in Rome for 2 nights instead of a flight",
        "Book everything except the car: a hotel in Rome for 2 nights",
        "I've just booked a flight to Rome, so book a hotel for 2 nights",
        "We don't have a hotel yet. Book a hotel in Rome.",
        "Is it possible to book a hotel in Rome?",
    ]:
        assert list(travel.read(message).asks) == ["book_hotel"], message


async def test_a_question_or_a_remark_rules_out_the_tools_that_act(hub):
    party = await matcher(hub, "party")
    for clause in ["What temperature should I bake a cake at", "that cake yesterday was amazing"]:
        assert "order_cake" in party.ruled_out(clause)
    for clause in ["How about a cake", "I was hoping for a cake", "lemon cake"]:
        assert "order_cake" not in party.ruled_out(clause)


async def test_a_calculator_needs_a_figure_that_is_no_date(hub):
    workspace = await matcher(hub, "workspace")
    clauses = ["speed of light", "Oslo 2031-08-10", "a third of 90"]
    assert ["calculator" in workspace.ruled_out(clause) for clause in clauses] == [True, True, False]


async def test_a_question_that_earlier_results_can_answer_is_a_step(hub):
    wording = (await matcher(hub, "party")).read("Invite Bob, then tell me what I should budget")
    assert list(wording.asks) == ["invite_guests", "budget_expenses"]


def test_a_question_can_ask_for_a_third_partys_look_up():
    weather = Tool(
        name="get_weather", server="sky", description="", parameters={}, wiring="stdio", policy="ask"
    )
    read = Matcher({"get_weather": weather}, [], Intents()).read
    assert list(read("What's the weather in Oslo?").asks) == ["get_weather"]
    assert not read("Why is the sky blue?").asks


@pytest.mark.parametrize("message", ["I want to cancel my flight", "Change my flight to Tuesday"])
async def test_what_no_tool_can_do_is_said_so_without_asking_the_model(hub, message):
    model = ToolModel(small=True)
    run = await act(hub, message, model, domain="travel")
    assert "not done" in run.result.answer and not names(run) and not model.prompts
