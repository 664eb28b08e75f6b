"""Reads a passage's table rows, and gives each cell its column's header."""

import re
from dataclasses import dataclass
from itertools import zip_longest

_AMOUNT = r"[-−–+]?[$€£¥]? ?\(?[$€£¥]?[-−]?\d[\d,.]{0,24}(?: ?%)?\)?(?: ?%)?|[—–-]|[nN]/[aA]"
_IS_AMOUNT = re.compile(_AMOUNT)
_PIECE = re.compile(rf"(?:{_AMOUNT})(?!\S)|\S+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PERIOD = re.compile(
    r"(?:\b(?:[QH][1-4]|[A-Z][a-z]{2,8}\.? \d\d?,) )?(?:FY ?)?(?:19|20)\d\d\b"
    r"|\b(?:Q[1-4]|FY\d\d)\b|(?:% )?\b[Cc]hange\b"
)
_TITLE = re.compile(r"[^\s(]+(?: \([^()]{1,20}\))?")
_NOTE = re.compile(r"\([^()]{1,20}\)")
_CAPITALISED_TITLE = re.compile(r" (?=[A-Z])(?![^(]{0,20}\))")
_ENDS_MID_SENTENCE = re.compile(r"\b(?:the|of|and|or|to|in|for|by|from|at|on|is|was|were|are)$")
_LONGEST_SPACED_ROW = 200
_LINES_ABOVE = 3


@dataclass(frozen=True)
class Row:
    """A line of the text, from `start` to `end`."""

    start: int
    end: int
    label: str
    # Each value that is not empty, after its column's header. The header is empty when it is not known.
    cells: tuple[tuple[str, str], ...]
    # The header of the labels' column, and the last line without values, such as "Current assets:".
    corner: str = ""
    group: str = ""


def rows_in(text: str, context: str = "") -> list[Row]:
    """Cells stand between tabs or bars, or are the numbers that end a line. A header may be in `context`."""
    above = context.split("\n")
    header = next((cells for line in reversed(above) if (cells := _delimited(line))), [])
    rows: list[Row] = []
    group, end = "", -1
    for line in text.split("\n"):
        start, end = end + 1, end + 1 + len(line)
        cells = _delimited(line)
        if cells and _is_header(cells, header):
            header, group = cells, ""
            # Without a header of its own, a table's first row looks just like one.
            columns = [""] * len(cells)
        elif cells:
            columns = header
        elif cells := _spaced(line):
            columns = header = _spaced_header(above[-_LINES_ABOVE:], len(cells) - 1) or header
            above = []
        if not any(cells[1:]):
            above.append(line)
            group = line.strip() if cells or line.rstrip().endswith(":") else group
            continue
        if len(columns) == len(cells) - 1:
            columns = ["", *columns]
        elif len(columns) < len(cells) or (len(columns) > len(cells) and "\t" not in line):
            columns = [""] * len(cells)
        values = tuple((column, cell) for column, cell in zip(columns[1:], cells[1:], strict=False) if cell)
        first = start + len(line) - len(line.lstrip())
        rows.append(Row(first, start + len(line.rstrip()), cells[0], values, columns[0], group))
        if cells[0].lower().startswith("total"):
            group = ""
    return rows


def is_amount(cell: str) -> bool:
    """A bare number, sum of money or percentage, or the dash that stands for none. A year is no amount."""
    return bool(_IS_AMOUNT.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def _delimited(line: str) -> list[str]:
    if "\t" in line:
        return [cell.strip() for cell in line.split("\t")]
    return [cell.strip() for cell in line.strip().strip("|").split("|")] if " | " in line else []


def _is_header(cells: list[str], header: list[str]) -> bool:
    values = [cell for cell in cells[1:] if cell]
    if not values or any(map(is_amount, values)):
        return False
    if len(header) in (len(cells), len(cells) - 1):
        return not cells[0] and all(map(_PERIOD.search, values))
    return len(cells) > 2 or not any(map(str.isdigit, _YEAR.sub("", values[0])))


def _spaced(line: str) -> list[str]:
    line = line.strip()
    if len(line) > _LONGEST_SPACED_ROW or not line or line[-1] not in "0123456789)%—–-aA":
        return []
    pieces = list(_PIECE.finditer(line))
    values: list[str] = []
    while len(pieces) > 1 and _IS_AMOUNT.fullmatch(piece := pieces[-1][0].strip()) and piece[-1] not in ",.":
        values.insert(0, piece)
        pieces.pop()
    label = line[: pieces[-1].end()]
    if len(values) < 2 or not any(map(is_amount, values)) or _ENDS_MID_SENTENCE.search(label):
        return []
    return [label, *values]


def _spaced_header(lines: list[str], count: int) -> list[str]:
    """The nearest line that comes apart into a title for each column, with the line that completes it."""
    lines = [line.strip() for line in lines if len(line) <= _LONGEST_SPACED_ROW]
    units: list[str] = []
    for index in range(len(lines) - 1, -1, -1):
        line = lines[index]
        if line.endswith((".", ":")):
            continue
        if len(periods := _PERIOD.findall(line)) == count:
            return ["", *_under_their_groups(periods, lines[:index])]
        if len(notes := _NOTE.findall(line)) == count and not _NOTE.sub("", line).strip():
            units = notes
            continue
        for titles in (re.split(r" {2,}", line), _CAPITALISED_TITLE.split(line), _TITLE.findall(line)):
            if len(titles) in (count, count + 1) and not periods:
                titles = ["", *titles][-count - 1 :]
                return [" ".join(pair).strip() for pair in zip_longest(titles, ["", *units], fillvalue="")]
    return []


def _under_their_groups(periods: list[str], lines: list[str]) -> list[str]:
    """Years that repeat stand under wider titles, such as "Three Months Ended" and "Six Months Ended"."""
    width = len(set(periods))
    for line in filter(None, lines):
        last = line.split()[-1]
        repeated = [piece + last for piece in line.split(last)[:-1]]
        for groups in (repeated, _CAPITALISED_TITLE.split(line)):
            if len(groups) > 1 and len(groups) * width == len(periods):
                return [f"{groups[n // width].strip()} {period}" for n, period in enumerate(periods)]
    return periods
