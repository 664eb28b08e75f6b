"""Writes blocks out as pages, with their headings, tables and places."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from footnoter.core.pages import Heading, Page, Place, Table
from footnoter.library.formats.blocks import (
    PART_CHARACTERS,
    Block,
    Grid,
    Prose,
    Title,
    one_line,
    tidy,
    too_long,
)
from footnoter.library.formats.grids import header_line, header_rows, title_rows, without_empty_columns

_LONGEST_NAME = 120
_LONGEST_CAPTION = 300
_LONGEST_HEADER = PART_CHARACTERS // 2
_NUMBERED_CAPTION = re.compile(r"(?i)(?:table|tab\.|tabel+[ae]|tableau|tabla|exhibit|schedule|表) ?[A-Z]?\d")
# What leads into a table, or gives its units.
_LEAD_IN = re.compile(r"(?is).*(?:[:：)]|\b(?:in|are) (?:thousands|millions|billions)\b.*)|.*[^.!?。]")


def paginate(sections: Sequence[list[Block]], max_pages: int, as_slides: bool = False) -> list[Page]:
    """A slide is one page, even if it is empty or long. Other sections are cut into parts."""
    writer = _Writer(max_pages, as_slides)
    for number, blocks in enumerate(sections, 1):
        writer.write(blocks, f"Slide {number}" if as_slides else "")
    return writer.pages


class _Writer:
    def __init__(self, max_pages: int, as_slides: bool) -> None:
        self.pages: list[Page] = []
        self._max_pages = max_pages
        self._as_slides = as_slides
        self._page = Page()
        self._pieces: list[str] = []
        self._length = 0
        self._heading = ""
        self._slide = ""

    def write(self, blocks: list[Block], slide: str) -> None:
        self._heading, self._slide = "", slide
        blocks = [block for block in blocks if isinstance(block, Grid) or one_line(block.text)]
        captions_follow = _captions_follow(blocks)
        for index, block in enumerate(blocks):
            before = blocks[index - 1] if index else None
            if isinstance(block, Title):
                self._title(block, follows_title=isinstance(before, Title))
            elif isinstance(block, Prose):
                self._prose(block, block.is_item and isinstance(before, Prose) and before.is_item)
            else:
                self._grid(block, _caption_around(blocks, index, captions_follow))
        if self._pieces or self._as_slides:
            self._end_page()

    def _title(self, title: Title, follows_title: bool) -> None:
        if self._is_past(PART_CHARACTERS * (1 if follows_title else 0.8)):
            self._end_page()
        text = one_line(title.text)
        self._heading = text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"
        start = self._add(text, "\n\n", title.place)
        self._page.headings.append(Heading(start, self._heading, title.level))

    def _prose(self, prose: Prose, continues_list: bool) -> None:
        for piece in _pieces(tidy(prose.text)):
            if self._is_past(max(PART_CHARACTERS * 0.8, PART_CHARACTERS - len(piece))):
                self._end_page()
            self._add(piece, "\n" if continues_list else "\n\n", prose.place)

    def _grid(self, grid: Grid, caption_nearby: list[str]) -> None:
        kept = [index for index, row in enumerate(grid.rows) if any(row)]
        rows = [grid.rows[index] for index in kept]
        places = [grid.places[index] if grid.places else "" for index in kept]
        if not rows:
            return
        skipped = title_rows(rows)
        titles = [" ".join(filter(None, row)) for row in rows[:skipped]]
        for title, place in zip(titles, places, strict=False):
            self._prose(Prose(title, place=place), continues_list=False)
        rows, places = without_empty_columns(rows[skipped:]), places[skipped:]
        count = grid.header_rows - skipped
        count = count if 0 < count < len(rows) else header_rows(rows)
        header = header_line(rows[:count])[:_LONGEST_HEADER]
        lines = [grid.caption or self._heading, *caption_nearby, *titles]
        caption = "\n".join(dict.fromkeys(line[:_LONGEST_CAPTION] for line in lines if line))
        start = None
        for index, (row, place) in enumerate(zip(rows, places, strict=True)):
            if self._is_past(PART_CHARACTERS) and (index == 0 or index > count):
                if start is not None:
                    self._page.tables.append(Table(start, self._length, header, caption))
                self._end_page()
                # As on a printed page, so that the part can be read on its own.
                start = self._add(header, "", place) if index and header else None
            line_start = self._add("\t".join(row), "\n\n" if start is None else "\n", place)
            start = line_start if start is None else start
        self._page.tables.append(Table(start or 0, self._length, header, caption))

    def _is_past(self, length: float) -> bool:
        return not self._as_slides and self._length > length

    def _add(self, text: str, separator: str, place: str) -> int:
        """Returns where the text starts."""
        separator = separator if self._pieces else ""
        start = self._length + len(separator)
        self._pieces += (separator, text)
        self._length = start + len(text)
        name = place or self._slide or self._heading
        if name and not (self._page.places and self._page.places[-1].name == name):
            self._page.places.append(Place(start, name))
        if not self._as_slides and self._length > PART_CHARACTERS * (self._max_pages + 1):
            raise too_long(self._max_pages)
        return start

    def _end_page(self) -> None:
        if len(self.pages) >= self._max_pages:
            raise too_long(self._max_pages)
        self.pages.append(replace(self._page, text="".join(self._pieces)))
        self._page, self._pieces, self._length = Page(), [], 0


def _pieces(text: str) -> Iterator[str]:
    """A paragraph longer than a part is cut at the end of a line, a sentence or a word."""
    start = 0
    while len(text) - start > PART_CHARACTERS:
        stop = start + PART_CHARACTERS
        breaks = (text.rfind(mark, stop - PART_CHARACTERS // 10, stop) for mark in ("\n", ". ", "。", " "))
        end = next((found + 1 for found in breaks if found >= 0), stop)
        if piece := text[start:end].strip():
            yield piece
        start = end
    yield text[start:].strip() if start else text


def _short_line(blocks: list[Block], index: int) -> str:
    block = blocks[index] if 0 <= index < len(blocks) else None
    if isinstance(block, Prose) and not block.is_item and len(block.text) <= _LONGEST_CAPTION:
        return one_line(block.text)
    return ""


def _captions_follow(blocks: list[Block]) -> bool:
    """The first table shows whether a caption between two belongs to the one above or the one below."""
    first = next((index for index, block in enumerate(blocks) if isinstance(block, Grid)), 0)
    farther, above, below = (_NUMBERED_CAPTION.match(_short_line(blocks, first + n)) for n in (-2, -1, 1))
    return bool(below and not above and not farther)


def _caption_around(blocks: list[Block], index: int, captions_follow: bool) -> list[str]:
    farther, above, below = (_short_line(blocks, index + n) for n in (-2, -1, 1))
    if captions_follow:
        return [below] if _NUMBERED_CAPTION.match(below) else []
    if _NUMBERED_CAPTION.match(above):
        return [above]
    if above and _NUMBERED_CAPTION.match(farther):
        return [farther, above]
    return [above] if _LEAD_IN.fullmatch(above) else []
