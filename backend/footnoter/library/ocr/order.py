"""Puts fragments in reading order: down each column of prose, and across each row of anything else."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from footnoter.library.ocr.words import Fragment

# The cells of one printed line, from the left.
Row = list[Fragment]

# A bullet, an item's number or a currency sign belongs to what follows it, however far off.
_OPENER = re.compile(r"[^\w\s%—–-]|\(?(\d{1,2}|[a-z])[.)]")
_SHORTEST_PROSE_LINE = 20
_FEWEST_COLUMN_LINES = 3
# In line heights.
_WORD_GAP = 0.7
_SECTION_GAP = 2.5
_DEEPEST = 40


def blocks(fragments: Sequence[Fragment], depth: int = 0) -> list[list[Row]]:
    """Runs of rows that are each read from top to bottom."""
    rows = _rows(fragments)
    found = max(_column_runs(rows), key=lambda run: run[1] - run[0], default=None)
    if found is None or depth > _DEEPEST:
        return [[_cells(row) for row in rows]] if rows else []
    first, last, gutter = found
    above, beside, below = (
        [fragment for row in part for fragment in row]
        for part in (rows[:first], rows[first:last], rows[last:])
    )
    left = [fragment for fragment in beside if fragment.left < gutter]
    right = [fragment for fragment in beside if fragment.left >= gutter]
    return [block for part in (above, left, right, below) for block in blocks(part, depth + 1)]


def _rows(fragments: Sequence[Fragment]) -> list[Row]:
    rows: list[Row] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.middle):
        if rows and fragment.middle - rows[-1][0].middle < 0.5 * min(fragment.height, rows[-1][0].height):
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [sorted(row, key=lambda fragment: fragment.left) for row in rows]


def _cells(row: Row) -> Row:
    cells = row[:1]
    for fragment in row[1:]:
        last = cells[-1]
        if fragment.left - last.right < _WORD_GAP * fragment.height or _OPENER.fullmatch(last.text):
            top, bottom = min(last.top, fragment.top), max(last.bottom, fragment.bottom)
            cells[-1] = Fragment(last.words + fragment.words, last.left, top, fragment.right, bottom)
        else:
            cells.append(fragment)
    return cells


def _column_runs(rows: Sequence[Row]) -> Iterator[tuple[int, int, float]]:
    """Rows that stand on both sides of a gutter with prose on each: the first, the end and the gutter."""
    long = [fragment for row in rows for fragment in row if _width(fragment) >= _SHORTEST_PROSE_LINE]
    # The second place leaves room for bullets and for a first line's indent.
    gutters = {round(each.left - back * each.height) for each in long for back in (0.3, 1.2)}
    for gutter in sorted(gutters):
        for first, last in _clear_runs(rows, gutter):
            run = rows[first:last]
            left = [side[-1] for row in run if (side := [each for each in row if each.left < gutter])]
            right = [
                _cells(side)[0] for row in run if (side := [each for each in row if each.left >= gutter])
            ]
            if _is_prose(left) and _is_prose(right):
                yield first, last, gutter


def _clear_runs(rows: Sequence[Row], gutter: float) -> Iterator[tuple[int, int]]:
    first = 0
    for index, row in enumerate(rows):
        if any(fragment.left < gutter < fragment.right for fragment in row):
            yield first, index
            first = index + 1
        elif index > first and row[0].top - rows[index - 1][0].bottom > _SECTION_GAP * row[0].height:
            yield first, index
            first = index
    yield first, len(rows)


def _width(fragment: Fragment) -> int:
    """In letters. A Chinese character counts as two."""
    return len(fragment.text) + sum(not word.spaced for word in fragment.words)


def _is_prose(lines: Sequence[Fragment]) -> bool:
    """Unlike a table's cells, lines of prose run on from each other or fill their column."""
    if len(lines) < _FEWEST_COLUMN_LINES or (usual := median(map(_width, lines))) < _SHORTEST_PROSE_LINE:
        return False
    widest = max(line.right - line.left for line in lines)
    full = sum(line.right - line.left > 0.88 * widest for line in lines) / len(lines)
    running_on = sum(line.text[0].islower() for line in lines) / len(lines)
    return running_on >= 0.25 or (full >= 0.6 and usual >= 30)
