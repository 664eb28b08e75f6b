from datetime import date
from types import SimpleNamespace

import pytest

from footnoter.agents.tooling.remembered import remembered_arguments
from footnoter.core.memory import Remembered

PLACES = {name: {"type": "string"} for name in ("origin", "destination")}
SEARCH = SimpleNamespace(name="search_flights", parameters={"properties": PLACES, "required": list(PLACES)})
FACTS = [Remembered("1", "I fly from Lisbon", date(2030, 1, 1), "origin", "Lisbon")]


@pytest.mark.parametrize(
    ("said", "given", "added"),
    [
        ("Fly to Rome", {"destination": "Rome"}, {"origin": "Lisbon"}),
        ("Porto to Rome", {"origin": "Porto", "destination": "Rome"}, {}),
        ("Fly from Porto to Rome", {"destination": "Rome"}, {}),
        ("Fly to Lisbon", {"destination": "Lisbon"}, {}),
    ],
)
def test_a_fact_supplies_only_what_the_request_leaves_out(said, given, added):
    assert remembered_arguments(SEARCH, given, said, FACTS) == added
