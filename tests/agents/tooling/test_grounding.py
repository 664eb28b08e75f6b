from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.agents.tooling.grounding import numbers_for, stands_in

PIECES = ["$", "€", "1", "000", ",", ".", " ", "-", "a ", "for ", "twenty", "one", "night", "week", "9" * 400]


def fitting(parameter, text):
    return numbers_for(parameter, {}, text, date(2027, 3, 5))[0]


@given(st.integers(1, 365), st.integers(1, 10_000), st.integers(1, 99_999), st.permutations(range(4)))
def test_each_number_goes_to_the_parameter_that_its_wording_fits(nights, guests, budget, order):
    parts = [f"for {nights} nights", f"with {guests} guests", f"under ${budget:,}", "on 2031-08-10"]
    text = " ".join(parts[position] for position in order)
    found = [fitting(parameter, text) for parameter in ("nights", "guest_count", "budget")]
    assert found == [[nights], [guests], [budget]]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text())
def test_any_text_gives_finite_numbers(text):
    for parameter in ("nights", "budget", "a"):
        found, bare = numbers_for(parameter, {}, text, date(2027, 3, 5))
        assert all(0 <= number < float("inf") for number in found + bare)


@pytest.mark.parametrize(
    ("text", "nights"),
    [
        ("three nights", [3]),
        ("for a week", [7]),
        ("4 nigths", [4]),
        ("10-12 August", [2]),
        ("$90 a night", []),
        ("a 4 star hotel", []),
        ("2 flights and a hotel", []),
    ],
)
def test_the_ways_of_giving_nights(text, nights):
    assert fitting("nights", text) == nights


def test_a_value_may_mend_a_slip_but_not_add_a_word():
    assert stands_in("Barcelona", "fly to barcelonna") and stands_in("Zürich", "to zurich")
    assert not stands_in("New York", "fly to York") and not stands_in("", "anything")
