from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.agents.tooling.dates import dates_in, without_dates

FRIDAY = date(2027, 3, 5)
DAYS = st.dates(date(2000, 1, 1), date(2098, 12, 31))
FORMS = ["{:%Y-%m-%d}", "{0.day} {0:%B %Y}", "{0:%b} {0.day}, {0:%Y}", "the {0.day}th of {0:%B, %Y}"]
PIECES = ["0", "5", "31", "2031", "-", "/", ".", " ", " to ", "May", "sept", "th", "friday", "tomorrow", "٣"]


@given(DAYS, st.sampled_from(FORMS))
def test_a_written_date_is_read_back(day, form):
    text = f"Fly on {form.format(day)} please"
    assert dates_in(text, FRIDAY) == [day.isoformat()] and not any(map(str.isdigit, without_dates(text)))


@given(DAYS, st.sampled_from(["1 January", "Dec 31", "15 June", "Monday", "tomorrow", "tonight"]))
def test_a_date_without_a_year_is_the_next_to_come(today, text):
    (found,) = dates_in(text, today)
    assert 0 <= (date.fromisoformat(found) - today).days <= 366


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_any_text_gives_distinct_dates_in_one_form(text):
    found = dates_in(text, FRIDAY)
    assert len(set(found)) == len(found)
    assert all([len(part) for part in each.split("-")] == [4, 2, 2] for each in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10-12 August 2031", ["2031-08-10", "2031-08-12"]),
        ("from 10 March to 14 March 2031", ["2031-03-10", "2031-03-14"]),
        ("Friday 12 March", ["2027-03-12"]),
        ("on Friday", ["2027-03-12"]),
        ("the day after tomorrow", ["2027-03-07"]),
        ("25/12/2031 or 12/26/2031", ["2031-12-25", "2031-12-26"]),
        ("03/04/2031", []),
        ("2031-02-30", ["2031-02-30"]),
        ("5 decent hotels and 3 novel ideas", []),
    ],
)
def test_ranges_weekdays_and_what_only_looks_like_a_date(text, expected):
    assert dates_in(text, FRIDAY) == expected
