import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoter.core.documents import Passage
from footnoter.orchestrator.comparison.amounts import amounts_in
from footnoter.orchestrator.comparison.facts import Facts
from footnoter.orchestrator.comparison.judging import Judge
from footnoter.orchestrator.comparison.limits import compare_amounts
from footnoter.orchestrator.comparison.rules import find_requirements
from footnoter.orchestrator.comparison.statements import StatementReader

PHRASES = "must not|must be|shall|and|or|,|:|;|\n|\t|-|±|/|x|(|)|.|at least|less than|between|to|per|no|if"
WORDS = "The Type IP ISO weight Unit Max 0 1 12 1,5 2.200 1/2 1.2.3 100 kg g °C K % € m² min days dB I CE |"
PIECES = PHRASES.split("|") + WORDS.split()
quick = settings(max_examples=150, derandomize=True, deadline=None)


def statements(text, context=""):
    return list(StatementReader().read(Passage("id", "a.pdf", 1, 0, len(text), text, context)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is blue. The lid must lock. You may paint it.", ["The lid must lock"]),
        ("It must be red and weigh under 2 kg.", ["It must be red", "It must weigh under 2 kg"]),
        (
            "It must not contain:\n- lead;\n- tin.\nIt is new.",
            ["It must not contain lead", "It must not contain tin"],
        ),
        ("Requirements\n- Fluent Welsh\nBenefits\n- Free travel", ["Fluent Welsh"]),
        ("Item\tMin (mm)\tMax (mm)\nGap\t2\t4", ["Gap: min 2 mm, max 4 mm"]),
        ("| Item | Requirement |\n| --- | --- |\n| Lock | Required |", ["Lock: Required"]),
        (
            "ID Item Requirement\nR1 Memory At least 16 GB\nR2 Lock Required",
            ["Memory: At least 16 GB", "Lock: Required"],
        ),
        (
            "The height must be 2 m, and the width at least 1 m.",
            ["The height must be 2 m", "the width must be at least 1 m"],
        ),
        ("The lid must not be\nheavier than 2 kg.", ["The lid must not be heavier than 2 kg"]),
        ("Item | Requirement\nMass | max. 70 kg", ["Mass: max. 70 kg"]),
        ("The following are banned: talc and mica.", ["talc are banned", "mica are banned"]),
        ("This is what we expect of vendors. We expect about 260 guests.", []),
        ('"Lid" shall mean the top. A seal is not required. Must it lock?', []),
    ],
)
def test_requirements_are_found_in_prose_lists_and_tables(text, expected):
    assert [requirement.text for requirement in find_requirements(statements(text))] == expected


def test_a_row_far_from_its_header_keeps_the_unit_and_the_limit():
    (requirement,) = find_requirements(statements("Zinc\t200", context="Limits\nParameter\tMaximum (µg/L)"))
    assert requirement.text == "Zinc: max 200 µg/L"


@quick
@given(st.integers(1, 900), st.integers(1, 900), st.sampled_from(["kg", "mm", "%", "W", "days", "€"]))
def test_every_wording_of_a_limit_agrees_with_arithmetic(limit, value, unit):
    (stated,) = amounts_in(f"{value} {unit}")
    wordings = {
        f"at least {limit} {unit}": value >= limit,
        f"must not be less than {limit} {unit}": value >= limit,
        f"more than {limit} {unit}": value > limit,
        f"must not exceed {limit} {unit}": value <= limit,
        f"{limit} {unit} or less": value <= limit,
        f"< {limit} {unit}": value < limit,
    }
    for wording, holds in wordings.items():
        (required,) = amounts_in(wording)
        assert compare_amounts(required, stated, wording).verdict == ("met" if holds else "not_met")


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from([" ", ""]))
def test_any_text_is_read_and_quoted_verbatim(pieces, gap):
    text = f"It must be {gap.join(pieces)}"
    found, facts = statements(text), Facts()
    for statement in found:
        assert statement.quote and statement.quote == statement.quote.strip()
        facts.add(statement)
    for requirement in find_requirements(found):
        assert requirement.name(frozenset()) and requirement.wanted
        assert set(Judge(facts, frozenset()).find(requirement).facts) <= set(facts.all)
