"""Reads CSV and TSV. Values stay as they are written, so 1.234 and 01/02/2024 are never reinterpreted."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from footnoter.library.formats.blocks import Content, check_table_size, one_line
from footnoter.library.formats.grids import sheet_blocks

# On a tie the first wins: commas also stand inside numbers and sentences.
_DELIMITERS = "\t;|,"
_STATED = re.compile(r'\s*"?sep=([^\w\n"])"?[,;\t]*\n', re.IGNORECASE)
_ONE_COLUMN = "\0"
_NUMBER = re.compile(r"-?[\d.]+(?:,\d+)?(?: ?[%€])?")
# As copied from a chat.
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_SAMPLE_CHARACTERS = 2**16
_SAMPLE_ROWS = 200

csv.field_size_limit(2**31 - 1)


def read(text: str) -> Content:
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1]
    if stated := _STATED.match(text):
        # A spreadsheet does not count this line as a row.
        delimiter, text = stated[1], text[stated.end() :]
    else:
        delimiter = _likeliest_delimiter(text)
    warnings = []
    rows = list(_numbered(text, delimiter, csv.QUOTE_MINIMAL))
    if _has_unclosed_quote(text, delimiter):
        rows = list(_numbered(text, delimiter, csv.QUOTE_NONE))
        warnings.append(
            "A quotation mark is never closed, so all of them were read as text. Check the columns."
        )
    return Content([sheet_blocks(rows)], warnings=warnings)


def evident_delimiter(text: str) -> str | None:
    """The delimiter of a text that is a table beyond doubt, whatever its name."""
    if stated := _STATED.match(text):
        return stated[1]
    if text.lstrip().startswith(("{", "[", "<")):
        return None
    delimiter = _likeliest_delimiter(text)
    rows = _sample(text, delimiter)
    if len(rows) < 2 or _fit(rows) < 0.7:
        return None
    width = _usual_width(rows)
    full = [row for row in rows if len(row) == width]
    if len(full) < 2 or sum(map(bool, map(str.strip, full[0]))) < 2:
        return None
    if delimiter == "\t":
        return delimiter
    # Prose and logs have commas too: before a space, or inside a number.
    spaced = sum(all(cell.startswith(" ") for cell in row[1:]) for row in full) > len(full) / 2
    has_header = all(len(cell.split()) <= 5 and not cell.endswith(".") for cell in full[0])
    splits_number = delimiter == "," and width == 2 and re.search(r"\d,\d", ",".join(full[0]))
    return delimiter if has_header and not splits_number and (width > 2 or not spaced) else None


def _likeliest_delimiter(text: str) -> str:
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(_sample(text, candidate)))
    rows = _sample(text, delimiter)
    if _fit(rows) < 0.3:
        return _ONE_COLUMN
    # One name above a column of numbers with decimal commas.
    if delimiter == "," and len(rows[0]) == 1 and all(_NUMBER.fullmatch(",".join(row)) for row in rows[1:]):
        return _ONE_COLUMN
    return delimiter


def _sample(text: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=delimiter)
    return list(islice((row for row in rows if "".join(row).strip()), _SAMPLE_ROWS))


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _fit(rows: list[list[str]]) -> float:
    """The share of rows that split alike, where a title above them counts for little."""
    width = _usual_width(rows)
    if not width:
        return 0
    above = next(index for index, row in enumerate(rows) if len(row) == width)
    alike = sum(1 if len(row) == width else 0.5 * (len(row) > 1) for row in rows[above:])
    return alike / (len(rows) - 0.75 * min(above, 6))


def _numbered(text: str, delimiter: str, quoting: int) -> Iterator[tuple[int, list[str]]]:
    cells = 0
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, quoting=quoting)  # type: ignore[arg-type]
    for number, row in enumerate(rows, 1):
        check_table_size(cells := cells + len(row))
        # ="007" is how a leading zero is kept from a spreadsheet, which shows 007.
        shown = [
            one_line(cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell) for cell in row
        ]
        if any(shown):
            yield number, shown


def _has_unclosed_quote(text: str, delimiter: str) -> bool:
    """Such a cell swallows the rows after it."""
    if '"' not in text:
        return False
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        first_line = rows.line_num + 1
        try:
            next(rows)
        except StopIteration:
            return False
        except csv.Error:
            if rows.line_num > first_line:
                return True
