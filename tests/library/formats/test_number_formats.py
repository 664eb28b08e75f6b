from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import to_excel

from footnoter.library.formats.number_formats import displayed

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (8001234567890, "General", "8001234567890"),
        (0.00001, "General", "0.00001"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.0", "0.0"),
        (0.5, "#.##", ".5"),
        (-0.256, "0.0%", "-25.6%"),
        (7, "00000", "00007"),
        (5551234, "000-0000", "555-1234"),
        (1234567, '#,##0.0,," m"', "1.2 m"),
        (1234567, "#,##0,", "1,235"),
        (12, '0" days"', "12 days"),
        (12, 'General" kg"', "12 kg"),
        (12, "@", "12"),
        (-1234.5, ACCOUNTING, "$(1,234.50)"),
        (0, ACCOUNTING, "$-"),
        (-5, "0;[Red]-0", "-5"),
        (-5, "0;[Red]0", "-5"),
        (5, ";;;", ""),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (1500, '[>=1000]0.0,"k";0', "1.5k"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.00999999, "0.0E+0", "1.0E-2"),
        (12345, "##0.0E+0", "12.3E+3"),
        (1.75, "# ?/?", "1 3/4"),
        (0.5, "# ?/8", "4/8"),
        (45323, "mm-dd-yy", "2024-02-01"),
        (45323, "dd/mm/yyyy;@", "01/02/2024"),
        (45323, "[$-409]ddd d mmmm yy", "Thu 1 February 24"),
        (45323.5625, "h:mm AM/PM", "1:30 PM"),
        (90.5 / 86400, "mm:ss.0", "01:30.5"),
        (1.5, "[h]:mm", "36:00"),
        (1e15, "yyyy", "1000000000000000"),
    ],
)
def test_numbers_are_shown_as_their_format_says(number, code, shown):
    assert displayed(number, code) == shown


@given(st.integers(-(10**14), 10**14), st.dates(date(1900, 1, 1)))
def test_amounts_and_dates_agree_with_python(cents, day):
    assert displayed(cents / 100, "#,##0.00") == f"{cents / 100:,.2f}"
    assert displayed(to_excel(day), "yyyy-mm-dd") == day.isoformat()


@given(
    st.floats(), st.lists(st.sampled_from([*'0#?,.%/;"\\_*[]@ -dmyhs8', "E+", "[h]", "[<1]"])).map("".join)
)
def test_no_format_stops_the_reading(number, code):
    assert isinstance(displayed(number, code), str)
