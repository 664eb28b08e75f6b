"""Finds columns of prose, so that each is read on its own."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from footnoter.library.pdf.cleaning import HYPHEN_MARKS
from footnoter.library.pdf.rows import Phrase, Row, reads_right_to_left, rows_of
from footnoter.library.pdf.words import Word

_FEWEST_LINES = 4
_MOST_REGIONS = 12


def regions(words: list[Word], budget: int = _MOST_REGIONS) -> list[list[Row]]:
    """Parts of the page that have one column each. Renumbers words that were drawn out of order."""
    rows = rows_of(words)
    found = (
        max(_gutters(rows), key=lambda gutter: gutter[2] - gutter[1], default=None) if budget > 1 else None
    )
    if found is None:
        return [rows] if rows else []
    x, start, end = found
    inside = _words(rows[start:end])
    sides = [[word for word in inside if word.left < x], [word for word in inside if word.left >= x]]
    if reads_right_to_left(inside):
        sides.reverse()
    if _is_interleaved(inside, x) or (_is_backwards(*sides) and all(map(_flows, sides))):
        _renumber(sides)
    parts = (_words(rows[:start]), *sides, _words(rows[end:]))
    return [region for part in parts for region in regions(part, budget // 2)]


def _words(rows: list[Row]) -> list[Word]:
    return [word for row in rows for word in (*row.words, *row.leaders)]


def _is_prose(phrase: Phrase) -> bool:
    return (
        phrase.right - phrase.left > phrase.words[0].size * 9
        and len(phrase.text) > 12
        and not phrase.is_figure
    )


def _gutters(rows: list[Row]) -> Iterator[tuple[float, int, int]]:
    """Each as its place across the page, and the rows that it runs through."""
    prose = [phrase for row in rows for phrase in row.phrases if _is_prose(phrase)]
    if len(prose) < _FEWEST_LINES:
        return
    edges = Counter(round(phrase.left) - 3 for phrase in prose) + Counter(round(p.right) + 3 for p in prose)
    left, right = min(row.words[0].left for row in rows), max(row.words[-1].right for row in rows)
    for x, count in edges.most_common(8):
        if count < 3 or not left + 60 < x < right - 60:
            continue
        clear = [not any(phrase.left < x < phrase.right for phrase in row.phrases) for row in rows]
        for is_clear, group in groupby(range(len(rows)), key=clear.__getitem__):
            run = list(group)
            start, end = run[0], run[-1] + 1
            if not is_clear:
                continue
            # A table across the page may have a gap between its columns just there.
            while start < end and _is_table_row(rows[start], x):
                start += 1
            while start < end and _is_table_row(rows[end - 1], x):
                end -= 1
            if end - start >= _FEWEST_LINES and _divides(rows[start:end], x):
                yield x, start, end


def _is_table_row(row: Row, x: float) -> bool:
    sides = [{word.line for word in row.words if (word.left < x) == left} for left in (True, False)]
    return bool(sides[0] & sides[1]) and not all(map(_is_prose, row.phrases)) and len(row.phrases) > 2


def _divides(rows: list[Row], x: float) -> bool:
    words = _words(rows)
    sides = [[word for word in words if word.left < x], [word for word in words if word.left >= x]]
    if not all(sides):
        return False
    if _switches(words, x) <= 4 + len(rows) // 10:
        return any(map(_flows, sides))
    return _is_interleaved(words, x) and all(map(_flows, sides))


def _switches(words: list[Word], x: float) -> int:
    """How often drawing crosses the gutter."""
    return sum((a.left < x) != (b.left < x) for a, b in pairwise(sorted(words, key=lambda word: word.order)))


def _is_interleaved(words: list[Word], x: float) -> bool:
    """A table of paragraphs is drawn cell by cell; these are drawn a line of each column at a time."""
    lines = min(len(rows_of([word for word in words if (word.left < x) == left])) for left in (True, False))
    return _switches(words, x) >= max(5, lines * 1.4)


def _is_backwards(first: list[Word], second: list[Word]) -> bool:
    orders = [sorted(word.order for word in side) for side in (first, second)]
    return orders[1][len(second) * 9 // 10] < orders[0][len(first) // 10]


def _flows(words: list[Word]) -> bool:
    """Whether lines fill their column and run on into the next, unlike the cells of a table."""
    rows = rows_of(words)
    lines = [row.phrases[0] for row in rows if _is_prose(row.phrases[0])]
    if len(lines) < _FEWEST_LINES:
        return False
    width = sorted(line.right - line.left for line in lines)[len(lines) * 3 // 4]
    full = [line for line in lines if line.right - line.left > width * 0.75]
    running_on = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines)
    return len(full) >= max(3, len(rows) * 0.4) and running_on >= len(lines) * 0.3


def _renumber(sides: list[list[Word]]) -> None:
    """Gives the words the same places in the order of drawing, one column after the other."""
    orders = iter(sorted(word.order for side in sides for word in side))
    for side in sides:
        for row in rows_of(side):
            words = sorted((*row.words, *row.leaders), key=lambda word: word.order)
            for word in words:
                word.order = next(orders)
            for word in words:
                # Negative, so as to be no line of PDFium's.
                word.line = -1 - int(words[0].order)
            last = words[-1]
            if last.text[-1] == "-" and last.text[-2:-1].isalpha():
                last.text = last.text[:-1] + HYPHEN_MARKS[0]
