"""Finds tables by the alignment of their words, as in financial filings and papers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from footnoter.library.pdf.blocks import Cell, Grid, Span
from footnoter.library.pdf.cells import label_wraps, table_body
from footnoter.library.pdf.headers import column_of, is_units, stacked_header
from footnoter.library.pdf.rows import Phrase, Row
from footnoter.library.pdf.rules import Rule

_MARKER = re.compile(r"[^\w$]{1,3}|\(?\w{1,3}[.)]|\(?\d{1,2}(?:\.\d+)*\.?|\[\w+\]|[a-z]|\([ivx]+\)")
_CAPTION = re.compile(r"(?i)(?:table|figure|fig\.|exhibit)\s+[A-Z]?\d[\d.]*[:.]")
_FUNCTION_WORDS = ("the", "and", "of", "for", "with", "your", "that", "is")
_HEADER_ROWS = 8


def unruled_tables(rows: list[Row], across: list[Rule], down: list[Rule]) -> Iterator[Grid]:
    floor = 0
    for start, end in _runs(rows):
        numeric = _is_numeric(rows[start:end])
        for first, last in _panels(rows, start, end) if numeric else _text_body(rows, start, end):
            body = rows[first:last]
            columns = _columns([row for row in body if len(row.phrases) > 1])
            if len(columns) < 2 or not (numeric or _is_aligned(body, columns)):
                continue
            top, first = (
                _header_rows(rows, floor, first, columns) if numeric else _text_header(rows, first, last)
            )
            if sum(len(row.phrases) > 1 for row in rows[top:last]) < 2:
                continue
            printed, header = stacked_header(rows[top:first], columns, across, down)
            leaders = [word for row in rows[top:last] for word in row.leaders]
            cells = printed + table_body(rows[first:last], columns, numeric)
            if _is_prose(rows[top:last], cells):
                continue
            guessed = not numeric and not rows[top].bold
            yield Grid(cells, header, leaders=leaders, header_is_guessed=guessed)
            floor = last


def _is_prose(rows: list[Row], cells: list[list[Cell]]) -> bool:
    """Justified or scanned text has wide spaces that may line up by chance."""
    gaps = [(b.left - a.right) / row.size for row in rows for a, b in pairwise(row.phrases)]
    if (len(gaps) < 6 and max(gaps) < 1.3) or (len(cells) < 3 and all(len(row[-1]) > 5 for row in cells)):
        return True
    single = [cell[0].text for row in cells for cell in row if len(cell) == 1]
    return sum(text in _FUNCTION_WORDS for text in single) > max(1, len(single) * 0.08)


def _has_cells(row: Row) -> bool:
    phrases = row.phrases
    if len(phrases) < 2 or _CAPTION.match(phrases[0].text):
        return False
    if any(phrase.is_figure for phrase in phrases[1:]):
        return True
    if _MARKER.fullmatch(phrases[0].text) and not (phrases[0].is_figure and len(phrases) > 2):
        phrases = phrases[1:]
    # Justified prose has wide spaces too, but not this wide.
    return any(after.left - before.right > row.size * 1.3 for before, after in pairwise(phrases))


def _runs(rows: list[Row]) -> Iterator[tuple[int, int]]:
    """Rows with cells, and the labels and wrapped lines between them."""
    start = last = -1
    for index, row in enumerate(rows):
        has_cells = _has_cells(row)
        if start >= 0:
            gap = row.base - rows[index - 1].base
            if gap > row.size * 4 or index - last > 7 or (not has_cells and _crosses(row, rows[last])):
                yield start, last + 1
                start = -1
        if has_cells:
            start, last = index if start < 0 else start, index
    if start >= 0:
        yield start, last + 1


def _crosses(row: Row, above: Row) -> bool:
    """Whether a line runs from the first column into the last ones, as prose does."""
    first, second = above.phrases[:2]
    figure = next((phrase for phrase in above.phrases[1:] if phrase.is_figure), second)
    line = row.phrases[-1] if _MARKER.fullmatch(row.phrases[0].text) else row.phrases[0]
    starts_early = row.phrases[0].left < min(first.right, second.left - row.size)
    return bool(_CAPTION.match(row.phrases[0].text)) or (starts_early and line.right > figure.left + row.size)


def _is_numeric(rows: list[Row]) -> bool:
    data = [row for row in rows if row.has_figures]
    values = [phrase for row in data for phrase in row.phrases[1:]]
    worded = (
        sum(len(row.phrases) > 1 and not row.has_figures for row in rows[rows.index(data[0]) :])
        if data
        else 0
    )
    return bool(data) and sum(p.is_figure for p in values) >= len(values) * 0.4 and worded <= len(data)


def _panels(rows: list[Row], start: int, end: int) -> Iterator[tuple[int, int]]:
    """From a first row of figures to the last before another header."""
    first = last = -1
    for index in range(start, end):
        row = rows[index]
        if row.has_figures and not (first < 0 and _numbers_columns(row, rows[index + 1 : end])):
            first, last = index if first < 0 else first, index
        elif first >= 0 and _heads(row, rows[last]):
            yield first, last + 1
            first = -1
        elif first >= 0 and len(row.phrases) > 1:
            last = index
    if first >= 0:
        yield first, last + 1


def _numbers_columns(row: Row, below: list[Row]) -> bool:
    """A header may hold a figure or two among its words, such as a footnote's mark or a percentile."""
    figures = _figures(row)
    if sum(phrase.is_year for phrase in row.phrases[1:]) > figures:
        return True
    outnumbered = len(below) > 1 and all(_figures(other) > figures + 2 for other in below[:2])
    worded = sum(phrase.text[0].isalpha() and not phrase.is_figure for phrase in row.phrases)
    return (row.bold and figures * 3 < len(row.phrases) - 1) or (outnumbered and worded > figures)


def _figures(row: Row) -> int:
    return sum(phrase.is_figure for phrase in row.phrases[1:])


def _heads(row: Row, data: Row) -> bool:
    figures = [phrase for phrase in data.phrases[1:] if phrase.is_figure] or data.phrases[1:]
    over = [p for p in row.phrases if p.right > figures[0].left and p.left > data.phrases[0].right]
    if not over:
        return False
    dated = any(re.search(r"\b(?:19|20)\d\d\b", phrase.text) for phrase in over)
    spaced = row.base - data.base > row.size * 1.6
    return (row.bold and not data.bold) or (dated and len(over) > 1) or (spaced and over[0] is row.phrases[0])


def _text_body(rows: list[Row], start: int, end: int) -> list[tuple[int, int]]:
    """Takes in the lines on which the last row's cells wrap."""
    edges = [phrase.left for phrase in rows[end - 1].phrases[1:]]
    while end < len(rows) and rows[end].base - rows[end - 1].base < rows[end].size * 1.5:
        if not any(abs(rows[end].phrases[0].left - edge) < 2 for edge in edges):
            break
        end += 1
    return [(start, end)]


def _columns(rows: list[Row]) -> list[Span]:
    """The fullest rows settle the columns. A cell that spans two of them doesn't merge them."""
    columns: list[Span] = []
    for row in sorted(rows, key=lambda row: -len(row.phrases)):
        for before, phrase in zip([None, *row.phrases], row.phrases, strict=False):
            met = [
                i for i, (left, right) in enumerate(columns) if phrase.left < right and phrase.right > left
            ]
            if not met:
                columns.append((phrase.left, phrase.right))
            elif (
                len(met) == 1
                and before is row.phrases[0]
                and phrase.is_figure
                and columns[met[0]][0] < before.centre
            ):
                # A long label in another row has reached over this figure's column.
                columns[met[0]] = (columns[met[0]][0], before.right)
                columns.append((phrase.left, phrase.right))
            elif len(met) == 1:
                left, right = columns[met[0]]
                columns[met[0]] = (min(left, phrase.left), max(right, phrase.right))
    merged: list[Span] = []
    columns.sort()
    filled = [{column_of(phrase, columns) for phrase in row.phrases} for row in rows]
    for index, column in enumerate(columns):
        # A dash or a short figure may be aligned otherwise than the rest of its column.
        apart = any({index - 1, index} <= cells for cells in filled)
        if merged and not apart and column[0] - merged[-1][1] < rows[0].size * 1.5 and len(rows) > 1:
            merged[-1] = (merged[-1][0], column[1])
            filled = [cells | {index} if index - 1 in cells else cells for cells in filled]
        else:
            merged.append(column)
    # Labels at two indents may each have started a column.
    while len(merged) > 2 and sum(_reaches_both(row.phrases[0], merged) for row in rows) * 2 > len(rows):
        merged[:2] = [(merged[0][0], merged[1][1])]
    return merged


def _reaches_both(label: Phrase, columns: list[Span]) -> bool:
    return label.left < columns[0][1] and label.right > columns[1][0]


def _is_aligned(rows: list[Row], columns: list[Span]) -> bool:
    """Without figures, only several rows that keep to the same columns make a table."""
    full = [row for row in rows if len(row.phrases) > 1]
    phrases = [phrase for row in full for phrase in row.phrases]
    kept = 0
    for phrase in phrases:
        left, right = columns[column_of(phrase, columns)]
        kept += (
            min(abs(phrase.left - left), abs(phrase.centre - (left + right) / 2), abs(phrase.right - right))
            < 3
        )
    return len(full) >= 3 and kept >= len(phrases) * 0.8 and len(phrases) >= len(full) * len(columns) * 0.6


def _header_rows(rows: list[Row], floor: int, first: int, columns: list[Span]) -> tuple[int, int]:
    """Where the header starts and ends. Labels between it and the first figures belong to the body."""

    def over_figures(row: Row) -> bool:
        last = row.phrases[-1]
        return (
            last.left > min(columns[0][1], columns[1][0] - row.size * 4)
            and last.right > columns[1][0] - row.size
        )

    end = first
    while end > max(floor, first - 4) and not over_figures(rows[end - 1]):
        if rows[end - 1].phrases[-1].right > columns[1][1] or rows[end].base - rows[end - 1].base > 40:
            break
        end -= 1
    top = end
    while top > max(floor, end - _HEADER_ROWS):
        row = rows[top - 1]
        near = rows[top].base - row.base < row.size * (5 if top == end else 2.6)
        between = top < end and top - 1 > floor and rows[top].base - rows[top - 2].base < row.size * 2.2
        fits = over_figures(row) or (
            between and over_figures(rows[top - 2]) and row.phrases[-1].right < columns[1][0]
        )
        wide = len(row.phrases) == 1 and row.phrases[0].left < columns[0][1] - row.size
        if not near or not fits or (wide and over_figures(row)) or _CAPTION.match(row.phrases[0].text):
            break
        top -= 1
    if top == end or all(is_units(phrase.text) for row in rows[top:end] for phrase in row.phrases):
        wrapped = first > floor and label_wraps(rows[first - 1], rows[first], columns)
        return first - wrapped, first - wrapped
    return top, end


def _text_header(rows: list[Row], first: int, last: int) -> tuple[int, int]:
    end = first
    while end < last and rows[end].bold:
        end += 1
    # A bold line on its own, under the header, names a group of rows.
    while (
        end - first > 1
        and len(rows[end - 1].phrases) == 1
        and rows[end - 1].base - rows[end - 2].base > rows[end - 1].size * 1.5
    ):
        end -= 1
    if end in (first, last) or end - first > 4:
        end = first + (len(rows[first].phrases) > 2 and all(len(p.words) < 5 for p in rows[first].phrases))
    return first, end
