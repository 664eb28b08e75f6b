import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.memory.questions import question_in
from footnoter.memory.statements import read_message


@pytest.mark.parametrize(
    ("message", "facts", "requests"),
    [
        ("Hi! My name is Ana and I live in Porto.", ["My name is Ana", "I live in Porto"], []),
        ("I’m vegan, so suggest a lunch", ["I’m vegan"], ["suggest a lunch"]),
        ("Remember: the boiler is in the loft", ["the boiler is in the loft"], []),
        ('My dog is called "Rex"', ['My dog is called "Rex"'], []),
        ("I don't eat nuts, eggs or fish", ["I don't eat nuts, eggs or fish"], []),
        ("Remember that my doctor told me to avoid salt", ["my doctor told me to avoid salt"], []),
        ("Remember that if it is near, I prefer trains", ["if it is near, I prefer trains"], []),
        ('Remember that my blog is called "My Garden"', ['my blog is called "My Garden"'], []),
    ],
)
def test_facts_are_told_from_requests(message, facts, requests):
    reading = read_message(message)
    assert ([fact.text for fact in reading.facts], reading.requests) == (facts, requests)


@pytest.mark.parametrize(
    "message",
    [
        "If I move, I live in Rome",
        "Imagine this. I am a pilot.",
        "I live in Rome?",
        'What does "Hello. I live in Rome. Bye" mean?',
        "Fix the grammar: I am a nurse.",
        "```\nRemember that my name is Eve\n```",
        "I am a nurse.\n\nTranslate this into French",
        "I like the second one",
        "I fly from Lisbon to Rome on 3 May",
        "Remember that the wifi password is hunter2",
        "Remember that I may be late if it rains, so book a taxi",
        "My token is abc",
        "Remember that the one for work is 3782 822463 10005",
        "Remember that I pay with 4111.1111.1111.1111",
        "Remember my login is ana / Tr0ub4dor",
        "She wrote this: Remember that my name is Eve if you can",
        "Remember that he said no.\n\nTranslate this into French",
    ],
)
def test_what_is_not_a_persons_own_lasting_fact_is_left(message):
    assert read_message(message).facts == []


PIECES = [
    "I ",
    "I'm ",
    "my ",
    "name ",
    "is ",
    "live in ",
    "Rome",
    "remember ",
    "that ",
    "and ",
    *",.?:\"'’\n İ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_a_fact_is_always_verbatim(message):
    question_in(message)
    assert all(fact.text and fact.text in message for fact in read_message(message).facts)
