"""Finds the header of a table, and the tables and their titles among a sheet's rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from footnoter.library.formats.blocks import Block, Grid, Prose, check_table_size

_FIGURE = re.compile(
    r"[(<>≤≥~±+−-]? ?(?:[$€£¥]|[A-Z]{3} )? ?-?\d[\d.,' ]*(?:[eE][+-]?\d+)?(?: ?[^\s\d]{1,4})?\)?"
)
_PERIOD = re.compile(r"(?:19|20)\d\d[A-Za-z]?")
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_MOST_HEADER_ROWS = 4
_MOST_TITLE_ROWS = 12
_ROWS_SAMPLED = 30


@dataclass(frozen=True)
class Cell:
    text: str
    across: int = 1
    down: int = 1


def spread(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """Lays cells out as HTML does. One that is alone in its row is a title, and is not repeated."""
    laid: list[dict[int, str]] = [{} for _ in rows]
    covered = width = 0
    for number, row in enumerate(rows):
        column = 0
        is_title = not laid[number] and not any(cell.text for cell in row[1:])
        for cell in row:
            while column in laid[number]:
                column += 1
            down = min(cell.down, len(rows) - number)
            covered += cell.across * down
            width = max(width, column + cell.across)
            check_table_size(max(covered, width * len(rows)))
            for below in laid[number : number + down]:
                below.update(
                    dict.fromkeys(range(column, column + cell.across), "" if is_title else cell.text)
                )
                below[column] = cell.text
            column += cell.across
    return without_empty_columns([[row.get(column, "") for column in range(width)] for row in laid])


def without_empty_columns(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    used = sorted({column for row in rows for column, text in enumerate(row) if text})
    check_table_size(len(used) * len(rows))
    return [[row[column] if column < len(row) else "" for column in used] for row in rows]


def title_rows(rows: Sequence[Sequence[str]]) -> int:
    """How many rows stand above the header: a title, a date, a note on units."""
    counts = [_filled(row) for row in rows[:_ROWS_SAMPLED]]
    widest = max(counts, default=0)
    for number, count in enumerate(counts[: _MOST_TITLE_ROWS + 1]):
        spans = _has_spans(rows[number]) or _names_groups(rows[number : number + 3])
        if not spans and _is_cut_title(rows[number : number + 3]):
            continue
        # A header may leave the corner above the rows' names empty.
        if spans or count > max(1, widest / 2) or (widest == 2 and count == 1 and not rows[number][0]):
            return number
    return 0


def header_rows(rows: Sequence[Sequence[str]]) -> int:
    if len(rows) < 2 or not _could_be_header(rows[0]):
        return 0
    count = 2 if _names_groups(rows[:3]) else 1
    while count < min(_MOST_HEADER_ROWS, len(rows) - 1) and _continues_header(*rows[count - 1 : count + 2]):
        count += 1
    return count


def header_line(rows: Sequence[Sequence[str]]) -> str:
    if len(rows) > 1 and _has_gaps(rows[0]) and not _has_spans(rows[0]) and not _are_units(rows[1]):
        groups = list(rows[0])
        for column in range(1, len(groups)):
            groups[column] = groups[column] or groups[column - 1]
        rows = [groups, *rows[1:]]
    return "\t".join(" ".join(dict.fromkeys(filter(None, column))) for column in zip(*rows, strict=True))


def sheet_blocks(numbered: Sequence[tuple[int, list[str]]], name: str = "") -> list[Block]:
    """`numbered` holds the rows that have anything in them."""
    blocks: list[Block] = []
    for table in _tables(numbered):
        rows = without_empty_columns([row for _, row in table])
        places = [f"{name}, row {number}" if name else f"Row {number}" for number, _ in table]
        if max(map(_filled, rows)) == 1 and len(numbered) > len(table):
            blocks += [Prose("".join(row), True, place) for row, place in zip(rows, places, strict=True)]
        else:
            blocks.append(Grid(rows, caption=name, places=places))
    return blocks


def _tables(numbered: Sequence[tuple[int, list[str]]]) -> list[list[tuple[int, list[str]]]]:
    """An empty row ends a table only if a new header follows it."""
    stretches: list[list[tuple[int, list[str]]]] = []
    for number, row in numbered:
        if not stretches or number > stretches[-1][-1][0] + 1:
            stretches.append([])
        stretches[-1].append((number, row))
    tables: list[list[tuple[int, list[str]]]] = [[]]
    titles: list[tuple[int, list[str]]] = []
    for stretch in stretches:
        if all(_filled(row) == 1 for _, row in stretch):
            titles += stretch
            continue
        rows = [row for _, row in stretch[:_ROWS_SAMPLED]]
        if stretch is stretches[0] and len(rows) == 1 and len(stretches) > 1:
            following = [row for _, row in stretches[1][:_ROWS_SAMPLED]]
            if _filled(rows[0]) < _filled(following[0]) and header_rows(following) and rows[0][0]:
                # A title that was cut at a comma, or a label and its value.
                titles.append((stretch[0][0], [" ".join(filter(None, rows[0]))]))
                continue
        if _starts_table(rows[title_rows(rows) :], [row for _, row in tables[-1][-_ROWS_SAMPLED:]]):
            tables.append([])
        tables[-1] += titles + stretch
        titles = []
    tables[-1] += titles
    return [table for table in tables if table]


def _starts_table(rows: list[list[str]], above: list[list[str]]) -> bool:
    if not above or not header_rows(rows):
        return False
    columns, columns_above = (
        {n for row in part for n, text in enumerate(row) if text} for part in (rows, above)
    )
    if not columns <= columns_above:
        return True
    # In a table that goes on, this row would have figures where the others have them.
    figures = {n for row in (*rows[1:], above[-1]) for n, text in enumerate(row) if _is_figure(text)}
    return bool(figures) and all(len(rows[0]) > n and len(rows[0][n]) > 1 for n in figures & columns)


def _filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text[:60])) and not _PERIOD.fullmatch(text)


def _could_be_header(row: Sequence[str]) -> bool:
    return sum(map(_is_figure, row)) <= (_filled(row) - 1) // 4


def _has_spans(row: Sequence[str]) -> bool:
    return any(text and text == row[n - 1] for n, text in enumerate(row) if n)


def _is_cut_title(rows: Sequence[Sequence[str]]) -> bool:
    """Such as "Prices, in euros" in a CSV file: a short row, above a full one that heads figures."""
    if len(rows) < 3 or not rows[0][0] or rows[0][-1] or not all(rows[1]):
        return False
    return not any(map(_is_figure, rows[1])) and any(map(_is_figure, rows[2]))


def _has_gaps(row: Sequence[str]) -> bool:
    filled = [n for n, text in enumerate(row) if text]
    return len(filled) > 1 and filled[-1] - filled[0] >= len(filled)


def _names_groups(rows: Sequence[Sequence[str]]) -> bool:
    """A row of merged headings that was saved without its merges, above the header proper."""
    if len(rows) < 3 or not _has_gaps(rows[0]) or _filled(rows[1]) <= _filled(rows[0]):
        return False
    return not any(map(_is_figure, (*rows[0], *rows[1]))) and any(map(_is_figure, rows[2]))


def _are_units(row: Sequence[str]) -> bool:
    return all(_BRACKETED.fullmatch(text) for text in row[1:] if text)


def _continues_header(above: Sequence[str], row: Sequence[str], below: Sequence[str]) -> bool:
    """Subheadings under a merged cell, or a row of units."""
    if any(map(_is_figure, row)) or not any(row[1:]):
        return False
    if _has_spans(above) or _are_units(row):
        return True
    return row[0].lower() in ("", "unit", "units", above[0].lower()) and any(map(_is_figure, below))
