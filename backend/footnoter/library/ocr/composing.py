"""Writes ordered rows out as a page: its text, tables and headings, and where each word stands."""

import re
from collections.abc import Sequence
from statistics import median

from footnoter.core.pages import Heading, Page, Table
from footnoter.library.ocr.order import Row
from footnoter.library.ocr.words import Fragment, PlacedWord

_FIGURE = re.compile(r"\W*\d[\d.,\s]*\W*\w{0,3}")
_YEAR = re.compile(r"(19|20)\d\d")
_CAPTION = re.compile(r"(?i)^table\b|\bin (thousands|millions|billions)\b")
_BROKEN_WORD = re.compile(r"(\w*[^\W\d_])-$")
# In line heights.
_PARAGRAPH_GAP = 0.6
_TABLE_GAP = 2.5
_HEADING_SIZE = 1.35
_LONGEST_HEADING = 100


def compose(blocks: Sequence[Sequence[Row]]) -> tuple[Page, list[PlacedWord]]:
    writer = _Writer([cell for block in blocks for row in block for cell in row])
    for block in blocks:
        index = 0
        while index < len(block):
            above = block[index - 1] if index else None
            end = _table_end(block, index)
            if end > index:
                writer.table(block[index:end], above)
            else:
                writer.line(block[index], above)
            index = max(end, index + 1)
    return Page(writer.text, headings=writer.headings, tables=writer.tables), writer.words


def _gap(above: Row, below: Row) -> float:
    return (below[0].top - above[0].bottom) / min(above[0].height, below[0].height)


def _table_end(rows: Sequence[Row], first: int) -> int:
    """`first`, unless a table starts there. A wrapped cell or a subtitle may stand between its rows."""
    full: list[int] = []
    for index in range(first, len(rows)):
        if index > first and _gap(rows[index - 1], rows[index]) > _TABLE_GAP:
            break
        if len(rows[index]) > 1:
            full.append(index)
        elif not full or index - full[-1] > 2 or rows[index][0].right > rows[full[-1]][-1].right:
            break
    return full[-1] + 1 if len(full) > 1 else first


def _in_columns(rows: Sequence[Row]) -> list[list[Fragment | None]]:
    """With a gap for each empty cell, so that a figure stays under its heading."""
    count = max(map(len, rows))
    complete = [row for row in rows if len(row) == count]
    spans = [
        (median(row[n].left for row in complete), median(row[n].right for row in complete))
        for n in range(count)
    ]
    placed = []
    for row in rows:
        cells: list[Fragment | None] = []
        for index, cell in enumerate(row):
            free = range(len(cells), count - (len(row) - index) + 1)
            overlaps = {n: min(cell.right, spans[n][1]) - max(cell.left, spans[n][0]) for n in free}
            cells += [None] * (max(overlaps, key=overlaps.__getitem__) - len(cells)) + [cell]
        placed.append(cells + [None] * (count - len(cells)))
    return placed


def _has_header(rows: Sequence[Row]) -> bool:
    def figures(row: Row) -> int:
        return sum(bool(_FIGURE.fullmatch(cell.text)) and not _YEAR.fullmatch(cell.text) for cell in row)

    # Two columns are often names and values, whose first row is like any other.
    if max(map(len, rows)) == 2:
        return not figures(rows[0]) and all(figures(row) for row in rows[1:] if len(row) > 1)
    return not figures(rows[0])


def _letter_width(cell: Fragment) -> float:
    return (cell.right - cell.left) / len(cell.text)


class _Writer:
    def __init__(self, cells: Sequence[Fragment]) -> None:
        self.text = ""
        self.words: list[PlacedWord] = []
        self.headings: list[Heading] = []
        self.tables: list[Table] = []
        self._lines = 0
        self._printed = " ".join(cell.text for cell in cells)
        self._height = median(cell.height for cell in cells) if cells else 0
        self._letter_width = median(map(_letter_width, cells)) if cells else 0

    def line(self, row: Row, above: Row | None) -> None:
        self._break(row, above)
        if len(row) == 1 and self._is_heading(row[0]):
            self.headings.append(Heading(len(self.text), row[0].text))
        self._write(row)

    def table(self, rows: Sequence[Row], above: Row | None) -> None:
        self._break(rows[0], above)
        start = len(self.text)
        grid = _in_columns(rows)
        for index, cells in enumerate(grid):
            self.text += "\n" * bool(index)
            self._write(cells)
        header = "\t".join(cell.text if cell else "" for cell in grid[0]) if _has_header(rows) else ""
        caption = above[0].text if above and _CAPTION.search(above[0].text) else ""
        self.tables.append(Table(start, len(self.text), header, caption))

    def _is_heading(self, cell: Fragment) -> bool:
        larger = min(cell.height / self._height, _letter_width(cell) / self._letter_width)
        worded = sum(map(str.isalpha, cell.text)) >= 3 and not cell.text[0].islower()
        return larger >= _HEADING_SIZE and worded and len(cell.text) <= _LONGEST_HEADING

    def _break(self, row: Row, above: Row | None) -> None:
        following = row[0].words[0].text
        broken = _BROKEN_WORD.search(self.text[-40:])
        if broken and len(row) == 1 and following[0].islower():
            # The hyphen stays if the page spells the word with it elsewhere.
            if f"{broken[1]}-{following.rstrip('.,;:')}" not in self._printed:
                self.text = self.text[:-1]
                self.words[-1] = self.words[-1]._replace(end=len(self.text))
        elif self.text:
            runs_on = following[0].islower() if above is None else _gap(above, row) < _PARAGRAPH_GAP
            self.text += "\n" if runs_on else "\n\n"

    def _write(self, cells: Sequence[Fragment | None]) -> None:
        self._lines += 1
        while cells[-1] is None:
            cells = cells[:-1]
        for column, cell in enumerate(cells):
            self.text += "\t" * bool(column)
            for index, word in enumerate(cell.words if cell else ()):
                self.text += " " * (index > 0 and word.spaced) + word.text
                end = len(self.text)
                self.words.append(PlacedWord(end - len(word.text), end, self._lines, *word.box))
