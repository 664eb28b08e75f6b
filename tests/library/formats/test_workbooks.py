from datetime import date, timedelta

from openpyxl.comments import Comment
from openpyxl.utils.datetime import MAC_EPOCH

from tests.support.office import edited, saved, workbook

SHEET = "xl/worksheets/sheet1.xml"


def test_cells_read_as_they_are_displayed(read):
    book = workbook([], ["Price list"], ["Item", "Price", "Tax", "Since", "Time", "Sold"])
    book.epoch = MAC_EPOCH
    sheet = book.active
    sheet.append(["Mug\nlarge", 1249.5, 0.22, date(2024, 2, 1), timedelta(hours=26), True])
    sheet.append([None, 0.1 + 0.2])
    sheet["B4"].number_format, sheet["C4"].number_format = "[$€-410] #,##0.00", "0%"
    sheet["B4"].comment = Comment("Too high", "Ada")
    sheet.merge_cells("A2:F2")
    sheet.merge_cells("A4:A5")
    excel = read(saved(book))
    assert excel.lines[3:] == [
        "Mug large\t€ 1,249.50\t22%\t2024-02-01\t26:00:00\tTRUE",
        "Mug large\t0.3\t\t\t\t",
        "Comment on B4: Too high",
    ]
    assert excel.tables == [("Item\tPrice\tTax\tSince\tTime\tSold", "Sheet Prices\nPrice list")]
    assert excel.place_of("22%") == excel.place_of("Too high") == "Sheet Prices, row 4"


def test_a_formula_shows_its_stored_value_or_is_named(read):
    excel = read(
        edited(saved(workbook(["Sum", "=1+1", "=2+2"])), SHEET, "<f>1+1</f><v></v>", "<f>1+1</f><v>2</v>")
    )
    assert excel.lines[-1] == "Sum\t2\t=2+2"
    assert "formulas: Prices!C1. Open" in excel.warnings[0]


def test_a_hidden_sheet_is_cited_as_hidden(read):
    book = workbook(["Mug", 3])
    book.create_sheet("Empty")
    costs = book.create_sheet("Costs")
    costs.sheet_state, costs["C9"] = "hidden", "Clay"
    excel = read(saved(book))
    assert (len(excel.pages), excel.place_of("Clay")) == (2, "Sheet Costs (hidden), row 9")
    assert "Costs" in excel.warnings[0]


def test_a_stray_far_cell_and_a_vast_merge_cost_nothing(read):
    book = workbook(["Item", "Price"], ["Mug", 3])
    book.active["XFD1048576"] = "Stray"
    merge = '</sheetData><mergeCells><mergeCell ref="B2:XFC1048575"/></mergeCells>'
    excel = read(edited(saved(book), SHEET, "</sheetData>", merge))
    assert excel.place_of("Stray") == "Sheet Prices, row 1048576" and len(excel.text) < 100


def test_a_huge_sparse_sheet_is_refused(refusal):
    book = workbook()
    for n in range(1, 2400):
        book.active.cell(n, n, 1)
    assert refusal(saved(book)).startswith("too_large: This file's tables span more than 5,000,000 cells")
