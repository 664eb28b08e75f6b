import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.orchestrator.claims.subjects import pronoun_in, subject_of
from footnoter.orchestrator.claims.tokens import tokens_of
from tests.orchestrator.claims.test_support import quoted

SAWS = [
    "The band saw stands by the door.",
    "It is heavy.",
    "It must not be moved.",
    "The jig saw has a 600 W motor.",
    "In winter, it is kept in the loft.",
    "It is forbidden to smoke.",
]


@pytest.mark.parametrize(
    ("sentence", "subject"),
    [
        ("The rack oven holds 18 trays.", "rack oven"),
        ("In winter, the outdoor pools are closed.", "outdoor pools"),
        ("Ines Duarte also leads the audit.", "ines duarte"),
        ("The firm sold the plant.", "firm"),
        ("Members receive a warning.", "members"),
        ("Stainless steel body", ""),
        ("Colour: red", ""),
    ],
)
def test_the_subject_is_what_stands_before_the_verb(sentence, subject):
    assert [token.text for token in subject_of(tokens_of(sentence))] == subject.split()


@pytest.mark.parametrize(
    ("sentence", "refers_back"),
    [
        ("It is closed to children.", True),
        ("However, its lid is glass.", True),
        ("It is forbidden to smoke.", False),
        ("It seems that prices rose.", False),
        ("Prices rose, and it closed.", False),
    ],
)
def test_only_some_pronouns_refer_back(sentence, refers_back):
    assert (pronoun_in(tokens_of(sentence)) is not None) == refers_back


@pytest.mark.parametrize(
    ("claim", "quotes"),
    [
        ("The band saw must not be moved.", [2, 0]),
        ("The jig saw is kept in the loft in winter.", [4, 3]),
        ("The saw must not be moved at all.", [2, 0]),
        ("Smoking is forbidden.", [5]),
        ("The band saw can be moved.", []),
        ("The jig saw must not be moved.", []),
        ("The band saw is kept in the loft.", []),
        ("The band saw has a 600 W motor.", []),
        ("The band saw is rusty.", []),
    ],
)
def test_it_is_read_as_the_subject_before_and_both_are_quoted(claim, quotes):
    assert quoted(claim, " ".join(SAWS)) == [SAWS[n] for n in quotes]


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("The charger weighs 200 g.", "The kit includes a charger. It weighs 200 g."),
        ("The Nimbus fan is not waterproof.", "The Nimbus fan is quiet. The appliance is not waterproof."),
        ("The Nimbus fan draws 40 W.", "The Nimbus fan is quiet. The rated power is 40 W."),
        ("The kettle holds 2 litres.", "The kettle is steel. The lid is plastic. It holds 2 litres."),
        (
            "Acme employs 400 people.",
            "Acme makes pumps. Ben Ito is the chair. The company employs 400 people.",
        ),
        ("Rooms start at 120 EUR.", "Rooms have a sea view. Prices start at 120 EUR."),
        ("He joined Altura as a clerk.", "Ben Ito is the chair. He joined Altura as a clerk in 1998."),
    ],
)
def test_other_ways_of_referring_back_are_kept(claim, text):
    assert text.split(". ")[-1] in quoted(claim, text)


def test_the_company_is_the_last_one_named():
    text = "Birch Foods quoted £90. The company cooks off site. Alder Meals quoted £80. The firm cooks at the school."
    assert quoted("Alder Meals cooks at the school.", text)[0] == "The firm cooks at the school."
    assert quoted("Birch Foods cooks at the school.", text) == []


def test_a_denial_in_the_next_sentence_decides():
    text = "The board discussed a plan to raise hire charges. It was not approved."
    assert quoted("The plan to raise hire charges was not approved.", text)[1] == "It was not approved."
    assert quoted("The plan to raise hire charges was approved.", text) == []


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (
            "The app runs on Android and iOS. Windows is not supported.",
            "The app supports Android and iOS.",
            "The app is not supported on Android and iOS.",
        ),
        (
            "The laptop has a charger. It weighs 200 g. The laptop weighs 1.4 kg.",
            "The charger weighs 200 g.",
            "The laptop weighs 200 g.",
        ),
        (
            "The case is waterproof, but not shockproof.",
            "The case is not shockproof.",
            "The case is not waterproof.",
        ),
    ],
)
def test_what_is_said_of_something_else_decides_nothing(text, true, false):
    assert quoted(true, text) and not quoted(false, text)


def test_a_denial_counts_under_another_word_for_the_same_thing():
    text = "The Nimbus fan is quiet. The appliance is not waterproof."
    assert quoted("The Nimbus fan is waterproof.", text) == []


WORDS = [
    "It",
    "They",
    "These",
    "This",
    "She",
    "In",
    "the",
    "pumps",
    "Ann",
    "is",
    "of",
    "-",
    ",",
    ".",
    "4",
    "not",
]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_order_of_words_gives_verbatim_quotes_or_none(claim, text):
    assert all(quote in text for quote in quoted(claim, text))
