import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.tables import rows_in


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("Net income\t$ 48\t(12)", "(in millions)\n\t2023\t2022"),
        ("Item\t2023\t2022\nNet income\t$ 48\t(12)", ""),
        ("| Item | 2023 | 2022 |\n| Net income | $ 48 | (12) |", ""),
        ("Years ended June 30,\n2023 2022\nSales 90 80\nNet income $ 48 (12)", ""),
    ],
)
def test_a_cell_gets_its_column(text, context):
    row = rows_in(text, context)[-1]
    assert (row.label, row.cells) == ("Net income", (("2023", "$ 48"), ("2022", "(12)")))


def test_an_empty_cell_keeps_the_others_in_their_columns():
    (row,) = rows_in("Assets:\nCash\t\t7", "\t2023\t2022")
    assert (row.group, row.cells) == ("Assets:", (("2022", "7"),))


def test_wrapped_prose_is_no_row():
    assert rows_in("The plant made a total of 1 250\ngearboxes between 2019 and 2020") == []


@given(st.text("Aa 12\t\n|$(),.—"))
def test_a_row_is_a_span_of_one_line(text):
    for row in rows_in(text):
        line = text[row.start : row.end]
        assert line and "\n" not in line and all(cell in line for _, cell in row.cells)
