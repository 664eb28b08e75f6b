import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.clauses import clauses
from footnoter.core.payloads import payload, payload_span


@pytest.mark.parametrize(
    ("message", "handed", "count"),
    [
        ("Translate into Czech: rent a car, and don't be late.", "rent a car, and don't be late.", 1),
        ("translate this: rain and snow, then save it to a.txt", "rain and snow", 2),
        ("Mail bo@example.org saying tea and cake are at 4, and book a hotel", "tea and cake are at 4", 2),
        ("Mail bo@example.org saying I will go out and buy milk", "I will go out and buy milk", 1),
        ("Mail bo@example.org saying I will be late and then book a taxi", "I will be late", 2),
        ("Mail bo@example.org saying thanks and cc al@example.org", "thanks", 2),
        ("Run this:\n```python\na = 1\nprint(a, 2)\n```", "a = 1\nprint(a, 2)", 1),
        ("Order a cake saying Hooray and hire a DJ", "", 2),
        ("Do this: book a hotel and rent a car", "", 2),
        ("Do the following: book a hotel, then rent a car", "", 2),
        ("Book this: a hotel and a car", "", 2),
    ],
)
def test_text_that_is_handed_over_is_not_split(message, handed, count):
    assert (payload(message), len(clauses(message))) == (handed, count)


@given(st.lists(st.sampled_from(["translate", "this", ":", " ", "`", '"', "a@b.co", "saying", "and", "\n"])))
def test_clauses_are_always_the_messages_own_words(pieces):
    message = "".join(pieces)
    start, end = payload_span(message) or (0, 0)
    assert 0 <= start <= end <= len(message) and all(clause in message for clause in clauses(message))
