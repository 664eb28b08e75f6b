"""Takes passages apart into sentences, list items and table rows, each with its place on the page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from footnoter.core.documents import Passage
from footnoter.core.sentences import statement_spans
from footnoter.orchestrator.comparison.rows import (
    NO_VALUE,
    cells_of,
    has_cells,
    is_header,
    is_loose_header,
    loose_cells,
    read_row,
    with_unit_moved,
)

_MARKER = re.compile(
    r"(?:#{1,6} |[•▪◦●·*–☐-] ?(?!\d)|[•▪◦●*-] |\(\w{1,4}\) |[a-z][.)] |\d{1,3}[.)] "
    r"|(?:[A-Z]{1,4}-?)\d{1,3}(?:\.\d+)*[.:)] "
    r"|[A-Z]{0,4}-?\d{1,3}(?:\.\d{1,3})+\.? (?=[A-Z][a-z ])|\d{1,2} (?=[A-Z][a-z]+(?: |$))|REQ-?\d+ )\s*"
)
_LABELLED = re.compile(r"([^:;]{2,60}?)(?<!\d\d\d\d(?=:\d)) ?: +(\S.*)")
_DIVISION = re.compile(r"(?i:article|section|part|chapter|schedule|annex|appendix|rule|clause) [\dA-Z.]{1,8}")
_MOST_LABEL_WORDS = 7
_MOST_HEADING_WORDS = 5
_LONGEST_READ = 1500
_RUNS_ON = re.compile(r"(?:,|\b(?:the|an?|of|and|or|to|in|for|with|by|from|at|on|is|be|than|exceed)) *\n.\Z")
_NUMBERED_LINE = re.compile(
    r"^(?=(?:[A-Z]{0,3}\d{1,3}(?:\.\d{1,3})+\.?|[A-Z]{1,3}\d{1,3}\.) [A-Z])", re.MULTILINE
)


@dataclass(frozen=True, eq=False)
class Statement:
    passage: Passage
    # Within the passage's text.
    start: int
    end: int
    # "Plug" and "Type L" for "Plug: Type L". A sentence is all body. A row's cells gain their column's unit.
    label: str
    body: str
    heading: str = ""
    is_item: bool = False
    # The header of its table, if it is a row.
    columns: str | None = None
    # The words that open its list, as in "Each laptop must have".
    lead_in: str = ""

    @property
    def quote(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def text(self) -> str:
        return f"{self.label}: {self.body}" if self.label else self.body


class StatementReader:
    """Reads one document's passages in order, since a heading or a header holds until the next."""

    def __init__(self) -> None:
        self._section = ""
        self._heading = ""
        self._lead_in = ""
        self._header: list[str] | None = None

    def read(self, passage: Passage) -> Iterator[Statement]:
        heading = self._heading
        for statement in self._statements(passage):
            # Some bullets are drawings, so an item may have no marker.
            is_listed = statement.is_item or statement.columns is not None or not statement.body.endswith(".")
            if not is_listed or statement.heading not in (heading, statement.body):
                self._lead_in = ""
            heading = statement.heading
            if statement.body.endswith(":"):
                self._lead_in = statement.text.rstrip(": ")
                yield statement
            else:
                yield replace(statement, lead_in=self._lead_in)

    def _statements(self, passage: Passage) -> Iterator[Statement]:
        if passage.section != self._section:
            self._section, self._heading = passage.section, _unmarked(passage.section.split(" > ")[-1])
        if "\t" in (header := passage.context.rpartition("\n")[2]):
            self._header = cells_of(header)
        lines = list(re.finditer(r"[^\n]+", passage.text))
        prose_start: int | None = None
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            is_open = prose_start is not None and _RUNS_ON.search(passage.text, prose_start, line.start() + 1)
            cells = self._cells(line[0][:_LONGEST_READ], bool(is_open), following[0] if following else "")
            if cells is None:
                prose_start = line.start() if prose_start is None else prose_start
                continue
            if prose_start is not None:
                yield from self._prose(passage, prose_start, line.start())
                prose_start = None
            yield from self._row(passage, *line.span(), cells)
        if prose_start is not None:
            yield from self._prose(passage, prose_start, len(passage.text))

    def _cells(self, line: str, continues_a_sentence: bool, following: str) -> list[str] | None:
        """None for prose, which a row of one long cell is too."""
        if has_cells(line):
            cells = cells_of(line)
            return None if not any(cells[1:]) and cells[0].endswith(".") else cells
        line = " ".join(line.split())
        if is_loose_header(line):
            return ["", line]
        is_below_header = self._header is not None and self._header[:1] == [""]
        if continues_a_sentence or (following[:1].islower() and not is_below_header):
            return None
        return loose_cells(line, is_below_header)

    def _prose(self, passage: Passage, start: int, end: int) -> Iterator[Statement]:
        self._header = None
        cuts = [start + found.start() for found in _NUMBERED_LINE.finditer(passage.text[start:end])]
        for left, right in pairwise([start, *cuts, end]):
            for first, last in statement_spans(passage.text[left:right]):
                yield from self._sentence(passage, left + first, left + last)

    def _row(self, passage: Passage, start: int, end: int, cells: list[str]) -> Iterator[Statement]:
        line = passage.text[start:end]
        if cells == self._header or not re.search(r"\w", line):
            return
        is_loose = not has_cells(line)
        if not cells[0] if is_loose else is_header(cells, is_first=self._header is None):
            self._header = cells
            return
        self._header = self._header or []
        label, body = read_row(cells, self._header if len(self._header) == 2 or not is_loose else [])
        if body == NO_VALUE and not any(map(str.strip, cells[1:])):
            # A row with only a name heads the rows below it.
            self._heading = label
        start, end = start + len(line) - len(line.lstrip()), start + len(line.rstrip())
        yield Statement(passage, start, end, label, body, self._heading, columns=" ".join(self._header))

    def _sentence(self, passage: Passage, start: int, end: int) -> Iterator[Statement]:
        whole = " ".join(passage.text[start:end][:_LONGEST_READ].replace("**", "").split())
        text = _unmarked(whole)
        if not re.search(r"\w", text) or _MARKER.fullmatch(f"{whole} "):
            return
        is_item = text != whole
        line_start = passage.text.rfind("\n", 0, start) + 1
        is_item = is_item or bool(_MARKER.fullmatch(passage.text[line_start:start]))
        if self._is_heading(whole, text):
            self._heading = text
            return
        labelled = _LABELLED.fullmatch(text)
        if labelled and len(labelled[1].split()) <= _MOST_LABEL_WORDS:
            yield Statement(passage, start, end, *with_unit_moved(*labelled.groups()), self._heading, is_item)
            return
        if _is_bare(text) and not is_item and not self._lead_in:
            # It may be a heading or a value, so it serves as both.
            self._heading = text
        yield Statement(passage, start, end, "", text, self._heading, is_item)

    def _is_heading(self, whole: str, text: str) -> bool:
        if _DIVISION.fullmatch(whole):
            return True
        titles = [_unmarked(title) for title in self._section.split(" > ")]
        return (
            text in titles
            or whole.startswith("#")
            or (whole[0].isdigit() and whole != text and _is_bare(text))
        )


def _unmarked(text: str) -> str:
    marker = _MARKER.match(text)
    return text[marker.end() :] if marker else text


def _is_bare(text: str) -> bool:
    is_short = len(text.split()) <= _MOST_HEADING_WORDS
    return (
        is_short
        and text[:1].isupper()
        and not re.search(r"[\d.:;,!?]|\b(?:must|shall|is|are|no)\b", text, re.I)
    )
