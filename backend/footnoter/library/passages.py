"""Cuts a document into passages that follow its sections and tables."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from footnoter.core.pages import Cut, Heading, Page, Table

SHORTEST = 500
LONGEST = 900

# Best first: a paragraph's end, a sentence's end at a line's end, a sentence's, a line's, a word's.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\n", r"[.!?。！？][\"”’)]?\n", r"[a-z)][.!?] (?=[A-Z])|[。！？]", r"\n", r"\s")
]
_VISIBLE = re.compile(r"\S")
# A row may begin or end with empty cells, and their tabs keep the others in their columns.
_ROW = re.compile(r"^.*\S.*", re.MULTILINE)
_SHORTEST_TAIL = 250
# A running header, a page number or a footnote is no passage of its own.
_SCRAP = 100
_LONGEST_LEAD_IN = 300
_LONGEST_TITLE = 200
_TITLE_MARKUP = 8


@dataclass(frozen=True)
class _Block:
    """A stretch of a page inside one section: prose, or one table with the few lines around it."""

    start: int
    end: int
    titles: tuple[str, ...]
    heading: Heading | None
    table: Table | None


def cut_passages(pages: Sequence[Page]) -> list[Cut]:
    """A whole document's passages, in reading order."""
    cuts = []
    open_sections: list[Heading] = []
    for number, page in enumerate(pages, 1):
        places = [place.start for place in page.places]
        for block in _joined(page, _blocks(page, open_sections)):
            section = " > ".join(block.titles)
            for start, end in _spans(page.text, block):
                place = bisect_right(places, start)
                location = page.places[place - 1].name if place else None
                context = _context(
                    page.text[start:end], block, is_first=start == block.start and bool(block.heading)
                )
                cuts.append(Cut(number, start, end, section, context, location))
    return cuts


def _blocks(page: Page, open_sections: list[Heading]) -> Iterator[_Block]:
    """Keeps `open_sections` up to date, since a section runs on over the following pages."""
    length = len(page.text)
    tables = sorted((t for t in page.tables if t.start < min(t.end, length)), key=lambda t: t.start)
    table_starts = [table.start for table in tables]

    def table_at(offset: int) -> Table | None:
        index = bisect_right(table_starts, offset)
        return tables[index - 1] if index and offset < tables[index - 1].end else None

    headings: dict[int, list[Heading]] = {}
    for heading in page.headings:
        start = max(0, min(heading.start, length))
        if table := table_at(start):
            start = max(table.start, page.text.rfind("\n", 0, start) + 1)
        if heading.title.strip():
            headings.setdefault(start, []).append(heading)
    edges = sorted({0, length, *headings, *table_starts, *(min(table.end, length) for table in tables)})
    for start, end in pairwise([*edges, length]):
        opened = None
        for opened in headings.get(start, ()):
            open_sections[:] = [*(outer for outer in open_sections if outer.level < opened.level), opened]
        if visible := _VISIBLE.search(page.text, start, end):
            titles = tuple(" ".join(heading.title.split())[:_LONGEST_TITLE] for heading in open_sections)
            table = table_at(start)
            yield _Block(start if table else visible.start(), end, titles, opened, table)


def _joined(page: Page, blocks: Iterator[_Block]) -> list[_Block]:
    joined: list[_Block] = []
    for block in blocks:
        last = joined[-1] if joined else None
        if last and _leads_into(last, block, starts_printed_page=len(joined) == 1 and not page.places):
            joined[-1] = replace(block, start=last.start, heading=block.heading or last.heading)
        else:
            joined.append(block)
    if len(joined) > 1 and not page.places:
        last = joined[-1]
        if not (last.table or last.heading) and last.end - last.start < _SCRAP:
            joined[-2:] = [replace(joined[-2], end=last.end)]
    return joined


def _leads_into(block: _Block, following: _Block, starts_printed_page: bool) -> bool:
    length = block.end - block.start
    if block.table or length > _LONGEST_LEAD_IN:
        return False
    if block.heading is None:
        is_scrap = starts_printed_page and length < _SCRAP
    else:
        is_scrap = length <= len(block.heading.title) + _TITLE_MARKUP and (
            following.titles[: len(block.titles)] == block.titles or not following.heading
        )
    return is_scrap or (following.table is not None and following.heading is None)


def _spans(text: str, block: _Block) -> list[tuple[int, int]]:
    if block.table is None:
        return _prose_spans(text, block.start, block.end)
    # Parts of equal size, so that a table's last row is not left on its own.
    length = block.end - block.start
    even = length / -(-length // LONGEST)
    spans: list[tuple[int, int]] = []
    for row in _ROW.finditer(text[block.start : block.end]):
        start, end = block.start + row.start(), block.start + row.end()
        if spans and end - spans[-1][0] <= LONGEST and start - spans[-1][0] < even:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans


def _prose_spans(text: str, start: int, stop: int) -> list[tuple[int, int]]:
    """Spans in reading order that hold all of the stretch but the white space between them."""
    spans: list[tuple[int, int]] = []
    stop = start + len(text[start:stop].rstrip())
    end = start
    while visible := _VISIBLE.search(text, end, stop):
        start = visible.start()
        end = stop if stop - start <= LONGEST else _break(text, start, stop)
        spans.append((start, start + len(text[start:end].rstrip())))
    return spans


def _break(text: str, start: int, stop: int) -> int:
    latest = min(start + LONGEST, stop - _SHORTEST_TAIL)
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, start + SHORTEST, latest)]:
            return ends[-1]
    return latest


def _context(text: str, block: _Block, is_first: bool) -> str:
    table = block.table
    if table and (table.caption or table.header):
        flowing = " ".join(text.split())
        lines = [line for line in table.caption.split("\n") if " ".join(line.split()) not in flowing]
        if table.header.strip() and table.header not in text.split("\n"):
            lines.append(table.header)
        return "\n".join(lines)
    title = block.titles[-1] if block.titles else ""
    return "" if is_first and title in " ".join(text[: _LONGEST_LEAD_IN + _LONGEST_TITLE].split()) else title
