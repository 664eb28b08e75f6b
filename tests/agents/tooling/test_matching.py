import pytest

from footnoter.agents.intents import Intents
from footnoter.agents.tooling.figures import place_numbers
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


async def test_a_word_inside_a_compound_asks_for_no_sum(hub):
    workspace = await matcher(hub, "workspace")
    assert not workspace.read("the half-life of carbon 14").asks
    assert not workspace.read("double-entry bookkeeping in 1494").asks
    for message in ["half of 14", "square-root of 81", "half of the 90 half-day passes"]:
        assert list(workspace.read(message).asks) == ["calculator"], message


async def test_a_reminder_to_an_address_is_the_partys_if_it_is_about_the_party(hub):
    party = await matcher(hub, "party")
    for message, claimed in [
        ("Remind bo@example.com about the party", True),
        ("nudge bo@example.com that the party is at Cozy Club", True),
        ("Remind party@example.com about the invoice", False),
        ("Did I remind bo@example.com about the party?", False),
    ]:
        assert bool(party.claims(message, by_words_alone=False)) == claimed, message


def test_a_type_that_may_be_null_is_read_as_that_type():
    parameters = {"properties": {"sides": {"type": ["integer", "null"]}}, "required": ["sides"]}
    dice = Tool(
        name="roll_dice", server="dice", description="", parameters=parameters, wiring="stdio", policy="ask"
    )
    assert place_numbers(dice, "roll a 20 sided die")[0] == {"sides": 20}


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
