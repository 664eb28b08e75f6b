"""Reads an Excel file's cells as they are displayed."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date, time, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.comments.comment_sheet import CommentSheet
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import COMMENTS_NS
from openpyxl.xml.functions import fromstring

from footnoter.library.formats.blocks import (
    PART_CHARACTERS,
    Block,
    Content,
    Grid,
    Prose,
    Title,
    check_table_size,
    one_line,
    too_long,
)
from footnoter.library.formats.grids import sheet_blocks
from footnoter.library.formats.number_formats import displayed

# Built-in formats that depend on the reader's locale: its currency, which we can't know, and East Asian dates.
_LOCAL_FORMATS = {
    **dict.fromkeys((5, 6, 42), "#,##0"),
    **dict.fromkeys((7, 8, 44), "#,##0.00"),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
}
_MOST_NAMED = 5

Rows = dict[int, dict[int, str]]


class _Parser(WorkSheetParser):
    """openpyxl's own rows are padded to the sheet's size, and give a formula or its value but not both."""

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
        if formula is not None and cell["value"] is None and not is_empty_text:
            cell["uncalculated"] = f"={formula.text or '…'}"
        return cell


def read(path: str, max_pages: int) -> Content:
    # Given a path, openpyxl would go by its extension.
    with Path(path).open("rb") as file:
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        reader = _Reader(book, max_pages)
        sections = [reader.sheet(sheet) for sheet in book.worksheets]
    warnings = []
    if reader.uncalculated:
        warnings.append(
            f"Formulas without a stored value are shown as formulas: {_some(reader.uncalculated)}. "
            "Open the file in a spreadsheet program, save it and upload it again."
        )
    if hidden := [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]:
        warnings.append(f"Hidden sheets were read too, and are cited as hidden: {_some(hidden)}.")
    return Content(sections, book.properties.title or "", warnings)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


class _Reader:
    def __init__(self, book: Any, max_pages: int) -> None:
        self.uncalculated: list[str] = []
        self._book = book
        self._max_pages = max_pages
        self._characters = 0
        self._cells = 0
        self._format_of = cache(self._format)

    def sheet(self, sheet: Any) -> list[Block]:
        name = f"Sheet {one_line(sheet.title)}" + ("" if sheet.sheet_state == "visible" else " (hidden)")
        rows, merged = self._rows(sheet)
        columns = sorted({column for row in rows.values() for column in row})
        self._count(cells=len(rows) * len(columns))
        self._fill(rows, columns, merged)
        numbered = [(n, [row.get(column, "") for column in columns]) for n, row in sorted(rows.items())]
        blocks = sheet_blocks(numbered, name) + self._comments(sheet, name)
        if not blocks:
            return []
        first = blocks[0].places[0] if isinstance(blocks[0], Grid) else blocks[0].place
        return [Title(name, place=first), *blocks]

    def _rows(self, sheet: Any) -> tuple[Rows, list[Any]]:
        rows: Rows = {}
        columns: set[int] = set()
        with sheet._get_source() as source:
            parser: Any = _Parser(source, sheet._shared_strings, data_only=True)
            for _, cells in parser.parse():
                for cell in cells:
                    if text := self._shown(cell, sheet.title):
                        rows.setdefault(cell["row"], {})[cell["column"]] = text
                        columns.add(cell["column"])
                        self._count(characters=len(text) + 1)
                check_table_size(self._cells + len(rows) * len(columns))
        return rows, list(parser.merged_cells.mergeCell) if parser.merged_cells else []

    def _shown(self, cell: dict[str, Any], sheet: str) -> str:
        value = cell["value"]
        if formula := cell.get("uncalculated"):
            self.uncalculated.append(f"{sheet}!{get_column_letter(cell['column'])}{cell['row']}")
            return one_line(formula)
        if value is None or isinstance(value, str):
            return one_line(unescape(value)) if value else ""
        if isinstance(value, bool):
            return str(value).upper()
        code = self._format_of(cell["style_id"] or 0)
        if isinstance(value, date | time | timedelta):
            if code == "General":
                return str(value)
            value = to_excel(value, self._book.epoch)  # type: ignore[no-untyped-call]
        return one_line(displayed(value, code, self._book.epoch))

    def _format(self, style_id: int) -> str:
        styles, codes = self._book._cell_styles, self._book._number_formats
        number = styles[style_id].numFmtId if style_id < len(styles) else 0
        if 0 <= number - BUILTIN_FORMATS_MAX_SIZE < len(codes):
            return str(codes[number - BUILTIN_FORMATS_MAX_SIZE])
        return _LOCAL_FORMATS.get(number) or BUILTIN_FORMATS.get(number, "General")

    def _fill(self, rows: Rows, columns: list[int], merged: list[Any]) -> None:
        """Repeats a merged cell wherever it meets a row and a column in use. A title stands once."""
        numbers = sorted(rows)
        for area in merged:
            if text := rows.get(area.min_row, {}).get(area.min_col):
                across = columns[bisect_left(columns, area.min_col) : bisect_right(columns, area.max_col)]
                down = numbers[bisect_left(numbers, area.min_row) : bisect_right(numbers, area.max_row)]
                if len(rows[area.min_row]) == 1 and area.min_col == columns[0]:
                    across = across[:1]
                self._count(characters=(len(across) * len(down) - 1) * (len(text) + 1))
                for number in down:
                    rows[number].update(dict.fromkeys(across, text))

    def _comments(self, sheet: Any, name: str) -> list[Block]:
        archive, relations = self._book._archive, get_rels_path(sheet._worksheet_path)  # type: ignore[no-untyped-call]
        if relations not in archive.NameToInfo:
            return []
        return [
            Prose(f"Comment on {cell}: {comment.text}", place=f"{name}, row {coordinate_to_tuple(cell)[0]}")
            for relation in get_dependents(archive, relations).find(COMMENTS_NS)
            if relation.target in archive.NameToInfo
            for cell, comment in CommentSheet.from_tree(fromstring(archive.read(relation.target))).comments  # type: ignore[union-attr]
        ]

    def _count(self, cells: int = 0, characters: int = 0) -> None:
        self._cells += cells
        self._characters += characters
        check_table_size(self._cells)
        if self._characters > self._max_pages * PART_CHARACTERS:
            raise too_long(self._max_pages)
