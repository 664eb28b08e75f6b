import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.library.query import parse


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("What is on page 12?", ["12"]),
        ("pages 3-5 and 9", ["3", "4", "5", "9"]),
        ("see p. 7, and slide 2", ["7", "2"]),
        ("Page IV", ["iv"]),
        ("the cover page and the last page", ["1", "last"]),
        ("the 14th page", ["14"]),
        ("cosa dice a pagina 4", ["4"]),
        ("第3页说了什么", ["3"]),
        ("pages 1 to 9999", [str(n) for n in range(1, 21)]),
        ("the page I want has 12 rows", []),
        ("how many pages via 3 routes", []),
    ],
)
def test_pages_are_taken_literally(query, pages):
    assert parse(query).pages == pages


@pytest.mark.parametrize(
    ("query", "codes"),
    [
        ("Does it meet CEI 23-50?", ['"cei 23 50"']),
        ("AS/NZS 3112 or the X200", ['"as nzs 3112"', '"x 200"']),
        ("ISO 9001", ['"iso 9001"']),
        ("the 3rd of 12 months in Q2 of FY2021, 2019-2020, at 1.5 times", []),
    ],
)
def test_codes_are_told_from_dates_and_amounts(query, codes):
    assert parse(query).codes == codes


def test_how_to_answer_counts_less_than_what_is_asked():
    query = parse("What did the FY22 audit cost? Reply in euros.")
    assert query.question == "What did the 2022 audit cost?"
    assert query.terms['"2022"'] == query.terms['"audit"'] > query.terms['"euros"'] > 0


def test_a_question_without_a_subject_leans_on_the_rest():
    assert parse("I need the warranty terms. Where are they?").terms['"warranty"'] == 1


def test_a_measure_points_to_its_rows_unless_its_cause_is_asked():
    assert '"cost of sales"' in parse("What was the gross margin?").rows
    assert (
        parse("Why did the gross margin fall?").rows == parse("Which gear needs oil on the 3rd?").rows == []
    )


@given(st.text() | st.text("page table İſK 0129٣²-.,iv?第页"))
def test_any_query_is_parsed_into_plain_phrases(text):
    query = parse(text)
    for match in (*query.terms, *query.codes, *query.rows, *(label.match for label in query.labels)):
        assert all(phrase.count('"') == 2 for phrase in match.split(" OR "))
