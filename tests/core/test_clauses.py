import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.clauses import asks_for_advice, clauses

ORDERS = ["book a flight", "pay $1,200.50", "leave on May 3, 2031", 'write "salt, and pepper"', "read a.txt"]
JOINS = [", ", ". ", " and ", ", and then ", "; ", "\n", " but "]


@given(st.lists(st.tuples(st.sampled_from(ORDERS), st.sampled_from(JOINS)), min_size=1, max_size=8))
def test_joined_requests_come_apart_whole(pairs):
    message = "".join(order + join for order, join in pairs[:-1]) + pairs[-1][0]
    assert clauses(message) == [order for order, _ in pairs]


@given(st.text("ab ,.?\"'“”\n&+") | st.text())
def test_clauses_are_pieces_of_the_message_in_order(message):
    position = 0
    for clause in clauses(message):
        assert clause and clause == clause.strip()
        position = message.index(clause, position) + len(clause)


def test_a_long_list_does_not_hide_what_follows_it():
    guests = ", ".join(f"Guest{n}" for n in range(60))
    assert "book a venue" in clauses(f"Invite {guests}, and book a venue")[-1]


@pytest.mark.parametrize(
    ("clause", "advice"),
    [
        ("When should I book flights", True),
        ("could you explain jet lag", True),
        ("what is 17 * 23", False),
        ("which hotels are available", False),
        ("book a flight", False),
    ],
)
def test_advice_is_told_from_an_order(clause, advice):
    assert asks_for_advice(clause) == advice


def test_the_numbers_of_a_list_are_left_out():
    assert clauses("1. Invite Bob 2. Book a hall for 15") == ["Invite Bob", "Book a hall for 15"]


def test_do_gives_an_order_before_a_chore():
    for order in ["Do an internet search for bees", "please do a quick check", "do some research online"]:
        assert not asks_for_advice(order), order
    for question in ["Do bees sleep", "Do a few people search for it", "Do some firms research in secret"]:
        assert asks_for_advice(question), question


def test_a_town_keeps_its_region_but_a_list_of_towns_is_split():
    assert clauses("Weather in Paris, TX tomorrow?") == ["Weather in Paris, TX tomorrow"]
    assert clauses("Weather in Paris, Rome and Oslo") == ["Weather in Paris", "Rome", "Oslo"]
    assert clauses("I land in Paris, I need a car") == ["I land in Paris", "I need a car"]
