"""Gives the rest of a table the header and caption that were printed with its start."""

from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import pypdfium2 as pdfium

from footnoter.library.pdf.annotations import read_notes
from footnoter.library.pdf.arranging import arrange
from footnoter.library.pdf.blocks import Block, Grid, Span
from footnoter.library.pdf.characters import Characters
from footnoter.library.pdf.headers import is_numbered
from footnoter.library.pdf.words import joined

_MOST_PAGES_BACK = 40
# A running header or footer, a note, or the label of a group of rows.
_MOST_WORDS_BETWEEN = 45
_SENTENCE = 8


class _Start(NamedTuple):
    header: list[str]
    caption: str
    columns: list[Span | None]


class Continuations:
    # A file is read a few pages a call, and a long table would be traced to its start each time.
    _latest: ClassVar[dict[tuple[str, int, int], _Start | None]] = {}

    def __init__(self, pdf: Any, path: str) -> None:
        self._pdf = pdf
        self._file = (path, Path(path).stat().st_mtime_ns)

    def carry_over(self, index: int, blocks: list[Block], pages_back: int = _MOST_PAGES_BACK) -> None:
        start: _Start | None = None
        between: list[str] = []
        is_first = True
        for block in blocks:
            if not isinstance(block, Grid):
                between += map(joined, block.lines)
                continue
            if not _sets_apart(between):
                start = self._left_open(index - 1, pages_back) if is_first else start
                if start:
                    _continue(block, start, on_new_page=is_first)
            start, between, is_first = _Start(block.header, block.caption, block.columns), [], False
        self._latest.clear()
        self._latest[(*self._file, index)] = start if _count(between) <= _MOST_WORDS_BETWEEN else None

    def _left_open(self, index: int, pages_back: int) -> _Start | None:
        """The table that this page ends with."""
        if (*self._file, index) not in self._latest and index >= 0 and pages_back:
            try:
                with closing(Characters(self._pdf, index)) as characters:
                    blocks = arrange(characters, read_notes(characters), thoroughly=True)
            except pdfium.PdfiumError:
                return None
            self.carry_over(index, blocks, pages_back - 1)
        return self._latest.get((*self._file, index))


def _count(lines: list[str]) -> int:
    return sum(len(line.split()) for line in lines)


def _sets_apart(lines: list[str]) -> bool:
    """Whether these lines introduce a new table."""
    if any("continued" in line.lower() for line in lines):
        return False
    introduces = any(line.endswith(":") and len(line.split()) > _SENTENCE for line in lines)
    return introduces or any(map(is_numbered, lines)) or _count(lines) > _MOST_WORDS_BETWEEN


def _continue(grid: Grid, start: _Start, on_new_page: bool) -> None:
    if not _line_up(start.columns, grid.columns):
        return
    if any(grid.header) and grid.header == start.header:
        # The lines over a repeated header may name another table, so they stay.
        if on_new_page and (not grid.caption or "continued" in grid.caption.lower()):
            grid.caption = start.caption or grid.caption
    elif not any(grid.header) or (on_new_page and grid.header_is_guessed):
        grid.header, grid.caption = start.header, start.caption or grid.caption


def _line_up(first: list[Span | None], second: list[Span | None]) -> bool:
    if len(first) != len(second):
        return False
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if a and b]
    # Facing pages have different margins.
    shifts = (0, pairs[0][1][0] - pairs[0][0][0]) if len(pairs) > 1 else ()
    return any(all(a[0] + shift < b[1] and b[0] < a[1] + shift for a, b in pairs) for shift in shifts)
