import random
from collections import Counter
from contextlib import closing

import pytest

from footnoter.library.pdf import continuing, layout
from footnoter.library.pdf.boxes import Locator
from tests.support.sheets import HEIGHT, finished, quick, rows

FIGURES = [
    ["Heaters", "1,200", "(35)"],
    ["Cables", "", "410"],
    ["Plugs", "75", "80"],
    ["Total", "1,275", "455"],
]
PARTS = [["Part", "Material", "Finish"], ["Body", "Steel", "Enamel"], ["Handle", "Oak", "Wax"]]
LEFT = [
    f"the left column runs on and on through line {word}"
    for word in ("one", "two", "three", "four", "five", "six")
]
RIGHT = [line.replace("left", "other") for line in LEFT]


def test_a_row_of_figures_keeps_its_header_caption_and_units(sheet):
    sheet.put(60, 80, "Table 3: Sales by product", "Helvetica-Bold")
    sheet.put(60, 96, "(in millions)")
    sheet.put(265, 116, "Year ended June 30,")
    sheet.table(132, [["", "2023", "2022"], *FIGURES])
    [page] = finished(sheet.finish())
    [table] = page.tables
    assert rows(page)[-4:] == FIGURES
    assert table.header == "\tYear ended June 30, 2023\tYear ended June 30, 2022"
    assert table.caption == "Table 3: Sales by product (in millions)"


def test_currency_signs_wrapped_labels_and_footnote_marks_stay_in_their_rows(sheet):
    sheet.table(
        100,
        [["", "2023", "2022"], ["Cash", "900", "800"], ["Property, plant and"], ["equipment", "12", "14"]],
    )
    sheet.table(164, [["Total", "912", "814"]])
    sheet.put(235, 116, "$")
    sheet.put(106, 143, "(1)", size=6)
    assert rows(finished(sheet.finish())[0])[1:] == [
        ["Cash", "$ 900", "800"],
        ["Property, plant and equipment (1)", "12", "14"],
        ["Total", "912", "814"],
    ]


@pytest.mark.parametrize("boxed", [True, False])
def test_a_table_of_words_is_found_with_or_without_rules(sheet, boxed):
    sheet.table(100, PARTS, boxed=boxed, bold=1)
    [page] = finished(sheet.finish())
    assert (rows(page), page.tables[0].header) == (PARTS, "Part\tMaterial\tFinish")


def test_a_boxed_cell_that_wraps_stays_in_its_row(sheet):
    sheet.grid([56, 200, 400], [HEIGHT - y for y in (88, 104, 134, 150)])
    for y, cells in (
        (100, ("Item", "Rule")),
        (116, ("Cord", "At least as long\nas the base")),
        (146, ("Plug", "Type I")),
    ):
        sheet.put(60, y, cells[0])
        sheet.put(204, y, cells[1])
    assert rows(finished(sheet.finish())[0])[1] == ["Cord", "At least as long as the base"]


def test_a_word_broken_in_a_table_is_whole(sheet):
    sheet.table(100, [["", "2023", "2022"], FIGURES[0]])
    sheet.put(260, 132, "75")
    sheet.put(340, 132, "80")
    sheet.put(60, 132, "Spare thermo-\nstats")
    sheet.table(170, FIGURES[2:])
    assert "thermostats" in finished(sheet.finish())[0].text


@pytest.mark.parametrize("boxed", [True, False])
@pytest.mark.parametrize("body", [FIGURES, PARTS[1:] * 2], ids=["figures", "words"])
def test_a_table_keeps_its_header_and_caption_on_later_pages(sheet, boxed, body):
    sheet.put(60, 680, "Table 1: Stock")
    sheet.table(710, [["Item", "North", "South"], *body], boxed=boxed, bold=1)
    for _ in range(2):
        sheet.showPage()
        sheet.put(60, 30, "Acme annual report")
        sheet.table(80, body, boxed=boxed)
    # On its own, as when reading resumes after a restart.
    [page] = layout.read(sheet.finish(), [3])
    assert [(t.header, t.caption) for t in page.tables] == [("Item\tNorth\tSouth", "Table 1: Stock")]
    assert rows(page) == body


def test_a_long_table_read_page_by_page_is_not_traced_back_each_time(sheet, monkeypatch):
    sheet.table(84, [["Item", "North", "South"]], bold=1)
    for _ in range(4):
        sheet.table(100, FIGURES)
        sheet.showPage()
    monkeypatch.setattr(continuing, "arrange", None)
    assert {page.tables[0].header for page in finished(sheet.finish())} == {"Item\tNorth\tSouth"}


@pytest.mark.parametrize(
    ("lead", "lefts"),
    [
        ("Table 2: Returns", (60, 260, 340)),
        ("The goods that were sent back to us were as follows:", (60, 260, 340)),
        ("", (60, 400, 500)),
    ],
)
def test_a_new_table_does_not_inherit_a_header(sheet, lead, lefts):
    sheet.table(700, [["Item", "North", "South"], *FIGURES], bold=1)
    sheet.showPage()
    sheet.put(60, 60, lead)
    sheet.table(90, FIGURES, lefts)
    assert [table.header for table in finished(sheet.finish())[1].tables] == [""]


@pytest.mark.parametrize("drawn", ["in order", "line by line", "right first"])
def test_columns_are_read_one_after_the_other(sheet, drawn):
    lines = [(x, 100 + 12 * n, line) for x, side in ((50, LEFT), (320, RIGHT)) for n, line in enumerate(side)]
    keys = {"in order": lambda at: at[0], "line by line": lambda at: at[1], "right first": lambda at: -at[0]}
    for line in sorted(lines, key=keys[drawn]):
        sheet.put(*line)
    [page] = finished(sheet.finish())
    assert (page.text.split("\n"), page.tables) == (LEFT + RIGHT, [])


def test_a_title_drawn_last_and_a_footer_drawn_first_are_read_in_place(sheet):
    sheet.put(50, 770, "Page footer")
    sheet.put(50, 100, "\n".join(LEFT))
    sheet.put(320, 100, "\n".join(RIGHT[:4]))
    sheet.put(50, 50, "Heater manual", size=18)
    assert finished(sheet.finish())[0].text.split("\n") == ["Heater manual", *LEFT, *RIGHT[:4], "Page footer"]


def test_a_list_is_not_a_table(sheet):
    sheet.table(100, [[f"{number}.", line] for number, line in enumerate(LEFT, 1)], lefts=(60, 90))
    assert layout.read(sheet.finish(), [1])[0].tables == []


def test_whatever_a_page_holds_no_word_is_lost_and_every_line_has_a_box(sheet):
    chance = random.Random(4)
    cells = [
        "",
        "Net sales",
        "and other",
        "$",
        "1,200",
        "(35)",
        "2023",
        "%",
        "—",
        "Table 2:",
        "(in millions)",
        "a)",
    ]
    for _ in range(60):
        y = 40
        for _ in range(chance.randint(1, 4)):
            lefts = sorted(chance.sample(range(20, 520, 70), chance.randint(1, 5)))
            body = [[chance.choice(cells) for _ in lefts] for _ in range(chance.randint(1, 8))]
            sheet.table(y, body, lefts, boxed=chance.random() < 0.4, bold=chance.randint(0, 2))
            y += 16 * len(body) + chance.choice([0, 8, 50])
        sheet.showPage()
    path = sheet.finish()
    slow = layout.read(path, list(range(1, 61)))
    assert sum(bool(page.tables) for page in slow) > 20
    with closing(Locator()) as locator:
        for number, (before, page) in enumerate(zip(quick(path), slow, strict=True), 1):
            assert Counter(page.text.split()) == Counter(before.text.split())
            for index, table in enumerate(page.tables):
                widths = {len(row) for row in rows(page, index)}
                assert len(widths) == 1
                assert not table.header or {table.header.count("\t") + 1} == widths
            lines = page.text.splitlines(keepends=True)
            for index, line in enumerate(lines):
                assert locator.locate(path, number, "".join(lines[:index]), line)
