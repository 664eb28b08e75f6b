"""Reads a table's row as a label and a value, with the help of its header."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from footnoter.orchestrator.comparison.units import UNIT
from footnoter.orchestrator.comparison.values import values_in

_COLUMN_NAME = re.compile(
    r"(?:id|no\.?|#|ref\.?|clause|item|parameter|property|feature|characteristic|criterion|criteria|attribute|name"
    r"|description|requirements?|required|specification|spec|limits?|(?:typical |measured |limit )?values?|results?"
    r"|units?|min\.?|max\.?|minimum|maximum|typ\.?|notes?|remarks?|comments?|test|method|response|per 100 ?\w+)"
    r"(?: \(.{1,12}\))?",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[A-Z]{0,4}[-.]?\d{1,3}(?:\.\d{1,3})*[.)]?")
_UNIT_COLUMN = re.compile(r"units?(?: of measure\w*)?|uom", re.IGNORECASE)
_ASIDE_COLUMN = re.compile(r"(?:test )?method|ref\w*\.?|source|clause|points|score", re.IGNORECASE)
_RESULT_COLUMN = re.compile(r"\b(?:results?|measured|actual|offered|response|found)\b", re.IGNORECASE)
_LIMIT_COLUMN = re.compile(
    r"\b(?:limits?|requirements?|required|spec\w*|target|min\w*|max\w*)\b", re.IGNORECASE
)
_BOUND = re.compile(r"\b(?:(?P<min>min|minimum|lower)|(?P<max>max|maximum|upper|limit))\b", re.IGNORECASE)
_UNIT_IN_NAME = re.compile(rf"(?:[(\[]|, | in )({UNIT})[)\]]?$")
_BASIS = re.compile(r"\bper (100 ?(?:g|m[lL])|serving|portion)\b", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"[-−+]?[\d.,]+")
_YES_OR_NO = re.compile(r"\b(?:Required|Mandatory|Yes|No|None|Optional)$")
_PROSE = re.compile(
    r"[.,;:!?]$|: |\. [A-Z]|\b(?:is|are|was|has|have|must|shall|should|may|will|the|an?)\b|^[•▪◦●*–-]|^The "
)
_MOST_ROW_WORDS = 12
NO_VALUE = "–"
_EMPTY = ("", "-", "–", "—")


def has_cells(line: str) -> bool:
    first, bar, _ = line.partition(" | ")
    # "Plug: Type L | Cord: 1 m" is a labelled line, not a row.
    return "\t" in line or line.startswith("|") or bool(bar and ": " not in first)


def cells_of(line: str) -> list[str]:
    cells = line.split("\t") if "\t" in line else line.strip().strip("|").split("|")
    return [" ".join(cell.replace("**", "").split()) for cell in cells]


def is_header(cells: Sequence[str], is_first: bool) -> bool:
    named = sum(bool(_COLUMN_NAME.fullmatch(cell)) for cell in cells)
    has_figures = any(re.match(r"[<>≤≥$€£]? ?\d", cell) for cell in cells)
    # "Reader | Required" is a row, though its value could head a column.
    is_a_value = named == 1 and cells[-1].lower() in ("required", "typical")
    return not has_figures and not is_a_value and named >= (1 if is_first else max(2, len(cells)))


def read_row(cells: Sequence[str], header: Sequence[str]) -> tuple[str, str]:
    columns = [(cell, name) for cell, name in zip_longest(cells, header, fillvalue="") if cell not in _EMPTY]
    if len(columns) > 1 and _IDENTIFIER.fullmatch(columns[0][0]):
        columns = columns[1:]
    if len(columns) < 2:
        text = columns[0][0] if columns else ""
        return (text, NO_VALUE) if text == cells[0] and not text.endswith(".") else ("", text)
    (label, _), *values = columns
    units = [cell for cell, name in values if _is_unit(cell, name)]
    if in_label := _UNIT_IN_NAME.search(label):
        label, units = label[: in_label.start()].strip(), [*units, in_label[1]]
    values = [(c, name) for c, name in values if not (_is_unit(c, name) or _ASIDE_COLUMN.fullmatch(name))]
    if any(_RESULT_COLUMN.search(name) for name in header):
        # A test report repeats the limit beside what it measured.
        values = [
            (c, name) for c, name in values if _RESULT_COLUMN.search(name) or not _LIMIT_COLUMN.search(name)
        ]
    while len(values) > 1 and re.fullmatch(r"item|parameter|property|feature|criterion", values[0][1], re.I):
        label = f"{label} {values.pop(0)[0]}"
    return label, ", ".join(_value(cell, name, units[0] if units else "") for cell, name in values)


def with_unit_moved(label: str, value: str) -> tuple[str, str]:
    """ "Weight (kg)" and "2.4" become "Weight" and "2.4 kg"."""
    found = _UNIT_IN_NAME.search(label)
    return (
        (label[: found.start()].strip(), f"{value} {found[1]}")
        if found and value[-1].isdigit()
        else (label, value)
    )


def _is_unit(cell: str, column: str) -> bool:
    return bool(_UNIT_COLUMN.fullmatch(column) or (not column and len(cell) > 1 and re.fullmatch(UNIT, cell)))


def _value(cell: str, column: str, unit: str) -> str:
    if in_column := _UNIT_IN_NAME.search(column):
        unit = unit or in_column[1]
    bound = _BOUND.search(column) if re.fullmatch(rf"{_BARE_NUMBER.pattern} ?(?:{UNIT})?", cell) else None
    if len({found.lastgroup for found in _BOUND.finditer(column.replace("limit", ""))}) > 1:
        bound = None
    if unit and cell[-1].isdigit():
        cell = f"{cell} {unit}"
    if (basis := _BASIS.search(column)) and re.search(rf"\d ?{UNIT}$", cell) and "/" not in cell:
        cell = f"{cell} per {basis[1].lower()}"
    return f"{bound.lastgroup} {cell}" if bound else cell


def is_loose_header(line: str) -> bool:
    """A header whose cells are only a space apart, as in a scan or in plain text."""
    names = re.findall(r"[Pp]er 100 ?\w+|\S+", line)
    named = sum(bool(_COLUMN_NAME.fullmatch(name)) for name in names)
    return named >= max(2, len(names) * 2 / 3) and not line.endswith((".", ":"))


def loose_cells(line: str, is_below_header: bool) -> list[str] | None:
    """The label and the value of a row without tabs. None for a line of prose."""
    if (
        len(line.split()) > _MOST_ROW_WORDS
        or _PROSE.search(line)
        or not (is_below_header or line[:1].isupper())
    ):
        return None
    first, _, rest = line.partition(" ")
    line = rest if _IDENTIFIER.fullmatch(first) and rest[:1].isupper() else line
    values = values_in(line)
    starts = [amount.start for amount in values.amounts if amount.unit or is_below_header]
    starts += [code.start for code in values.codes] + [found.start() for found in _YES_OR_NO.finditer(line)]
    if not (starts and (label := line[: min(starts)].strip())):
        return None
    value = line[min(starts) :]
    if value[-1].isdigit() and (unit := re.search(rf" ({UNIT})$", label)) and len(unit[1]) > 1:
        label, value = label[: unit.start()], f"{value} {unit[1]}"
    return [label, value]
