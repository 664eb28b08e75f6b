import pytest

from footnoter.agents.tooling.listed import further_arguments


@pytest.mark.parametrize(
    ("request_", "name", "first", "others"),
    [
        ("Weather in Oslo, Rome and in New York on Friday?", "location", "Oslo", ["Rome", "New York"]),
        ("Weather in Oslo and Paris, Texas", "location", "Oslo", ["Paris, Texas"]),
        ("Weather in Oslo, Friday", "location", "Oslo", []),
        ("Get the weather in Oslo and Email it to Bo", "location", "Oslo", []),
        ('Translate "French and Dutch" into French and german and save it', "language", "French", ["German"]),
    ],
)
def test_each_listed_value_gets_a_call(request_, name, first, others):
    assert further_arguments(request_, {name: first, "n": 1}) == [{name: each, "n": 1} for each in others]
