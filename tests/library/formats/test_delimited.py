import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

CELLS = st.sampled_from(
    ["Mug", "1,5", "1.234,50", "Pot, large", "a;b", '12" pan', "two\nlines", "Forlì", "7"]
)


@given(
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8-sig", "utf-16-le", "cp1252"]),
    above=st.sampled_from(["", "\r\n\r\n", "Price list\r\n", "Prices, in euros\r\n\r\n"]),
    states_delimiter=st.booleans(),
)
def test_a_table_reads_alike_however_it_was_saved(read, rows, delimiter, encoding, above, states_delimiter):
    file = io.StringIO()
    file.write(f"sep={delimiter}\r\n" * states_delimiter + above)
    csv.writer(file, delimiter=delimiter).writerows([["Item", "Città", "Price"], *rows])
    table = read(file.getvalue().encode(encoding), "a.csv")
    assert table.lines[-len(rows) :] == ["\t".join(row).replace("\n", " ") for row in rows]
    assert [header for header, _ in table.tables] == ["Item\tCittà\tPrice"]
    assert table.place_of("Item") == f"Row {above.count(chr(10)) + 1}" and table.warnings == []


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        ("Stock;;\n(in kg);;\n;;\nItem;In;Out\nTea;1,5;2", [("Item\tIn\tOut", "Stock\n(in kg)")]),
        ("Prices, in euros\nItem,Net,Tax\nMug,3,1", [("Item\tNet\tTax", "Prices in euros")]),
        ("Item,Mass,Power\n,kg,W\nMug,1,0", [("Item\tMass kg\tPower W", "")]),
        ("Item,Mass,Power\nMug,n/a,n/a\nPot,1,2", [("Item\tMass\tPower", "")]),
        (
            ",Italy,,Japan,\nItem,V,Hz,V,Hz\nPot,230,50,100,60",
            [("Item\tItaly V\tItaly Hz\tJapan V\tJapan Hz", "")],
        ),
        (",2023,2024\nSales,10,12", [("\t2023\t2024", "")]),
        ("Voltage,230 V\nPower,2200 W", [("", "")]),
        ("Item,Price\nMug,3\n\nPot,5\nPan,6", [("Item\tPrice", "")]),
        ("Item,Price\nMug,3\n\nStaff\nName,Age\nAda,36", [("Item\tPrice", ""), ("Name\tAge", "Staff")]),
        ("```csv\nItem,Price\nMug,3\n```\n", [("Item\tPrice", "")]),
    ],
)
def test_headers_units_and_titles_are_told_from_rows(read, text, tables):
    assert read(text, "a.csv").tables == tables


def test_values_stay_as_written(read):
    assert read("Price\n1,5\n2,25", "a.csv").lines == ["Price", "1,5", "2,25"]
    assert read('Code,Day,Note\n="007",01/02/2024,\n,1.234,x', "a.csv").lines[1:] == [
        "007\t01/02/2024\t",
        "\t1.234\tx",
    ]


def test_an_unclosed_quote_does_not_swallow_the_rows_after_it(read):
    table = read('Item,Price\n"Mug,3\nPot,5\nPan,6\n', "a.csv")
    assert table.place_of("Pan\t6") == "Row 4" and "never closed" in table.warnings[0]
