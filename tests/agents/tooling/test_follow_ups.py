import pytest

from footnoter.agents.tooling.follow_ups import spelt_out
from tests.agents.tooling.test_stated import TEXT, tool

WEATHER = (
    "Weather in Rome?",
    tool("get_weather", "", {"location": TEXT}, {"day": TEXT}),
    {"location": "Rome"},
)
AT_HOME = ("Will it rain tomorrow?", WEATHER[1], {"location": "Porto", "day": "tomorrow"})
FLIGHTS = ("Flights from Oslo to Rome", tool("search_flights", ""), {"origin": "Oslo", "destination": "Rome"})
FRENCH = ("Translate French fries into French", tool("translate", ""), {"language": "French"})
ISSUES = ("List open issues", tool("issues", "", {"state": {"enum": ["open", "closed"]}}), {"state": "open"})
ROOTS = ("What are the roots of 2x^2 - 8?", tool("solve_math", ""), {"problem": "roots of 2x^2 - 8"})


@pytest.mark.parametrize(
    ("before", "message", "whole"),
    [
        (WEATHER, "And in Paris, Texas?", "Weather in Paris, Texas?"),
        (WEATHER, "What about on Friday?", "Weather in Rome Friday?"),
        (WEATHER, "and Vienna tomorrow", "Weather in Vienna tomorrow?"),
        (AT_HOME, "How about Sunday?", "Will it rain Sunday?"),
        (AT_HOME, "And in Vienna?", "Will it rain tomorrow in Vienna?"),
        (FLIGHTS, "And to New York?", "Flights from Oslo to New York"),
        (FRENCH, "Now into Italian", "Translate French fries into Italian"),
        (ROOTS, "Now differentiate it", "differentiate 2x^2 - 8"),
        (ISSUES, "And the closed ones?", "List closed issues"),
        (ISSUES, "Which ones are urgent?", None),
        (WEATHER, "And who founded it?", None),
        (WEATHER, "Now book a hotel in Vienna", None),
        (WEATHER, "Vienna", None),
        (WEATHER, "And", None),
        (WEATHER, "In French", None),
        (WEATHER, "Thanks Footnoter", None),
        (FLIGHTS, "And Madrid?", None),
    ],
)
def test_only_a_follow_up_that_is_wholly_understood_is_spelt_out(before, message, whole):
    assert spelt_out(message, *before) == whole
