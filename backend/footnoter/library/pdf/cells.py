"""Puts the lines of a table without boxes into cells, joining those that wrap."""

import re
from itertools import pairwise

from footnoter.library.pdf.blocks import Cell, Span
from footnoter.library.pdf.headers import column_of
from footnoter.library.pdf.rows import Phrase, Row, in_reading_order

_OPEN_ENDED = re.compile(
    r"(?:[,&/(\-\ufffe\x02]|\b(?:and|or|of|to|for|in|on|from|the|by|with|at|per|net of))$"
)


def label_wraps(above: Row, row: Row, columns: list[Span]) -> bool:
    """Whether `above` is the start of the label that `row` ends."""
    label, rest = above.phrases[0], row.phrases[0]
    if len(above.phrases) > 1 or label.right > columns[1][0] or column_of(rest, columns):
        return False
    if (
        row.base - above.base > row.size * (1.7 if rest.text[0].islower() else 1.55)
        or label.text.endswith((":", "."))
        or rest.left < label.left - 2
    ):
        return False
    if rest.text[0].islower() or _OPEN_ENDED.search(label.text):
        return True
    width = rest.words[0].right - rest.left
    no_room = label.right + width > max(columns[0][1], columns[1][0] - row.size * 3)
    return no_room and len(label.words) > 3 and above.bold == rest.words[0].bold


def table_body(rows: list[Row], columns: list[Span], numeric: bool) -> list[list[Cell]]:
    body: list[list[Cell]] = []
    pitches = sorted(row.base - above.base for above, row in pairwise(rows))
    for index, row in enumerate(rows):
        cells: list[Cell] = [[] for _ in columns]
        for phrase in row.phrases:
            cells[_place(phrase, row, columns)] += in_reading_order(phrase.words)
        if index and _runs_on(rows[index - 1], row, body[-1], cells, columns, numeric, pitches[-1]):
            body[-1] = [old + new for old, new in zip(body[-1], cells, strict=True)]
        else:
            body.append(cells)
    return body


def _place(phrase: Phrase, row: Row, columns: list[Span]) -> int:
    return 0 if phrase is row.phrases[0] and phrase.left < columns[0][1] else column_of(phrase, columns)


def _runs_on(
    above: Row,
    row: Row,
    before: list[Cell],
    cells: list[Cell],
    columns: list[Span],
    numeric: bool,
    widest: float,
) -> bool:
    pitch = row.base - above.base
    clash = any(old and new for old, new in zip(before[1:], cells[1:], strict=True))
    if pitch < row.size * 0.85 and not clash:
        # Figures set halfway down a label of two lines.
        return True
    if not any(before[1:]) and label_wraps(above, row, columns):
        return True
    if pitch > row.size * 1.55 or (numeric and (row.has_figures or row.phrases[0].is_figure)):
        return False
    if not cells[0]:
        return not numeric or clash
    continues = cells[0][0].text[0].islower() and not (before[0] and before[0][0].text[0].islower())
    return (continues and (not numeric or not any(cells[1:]))) or (
        not numeric and not all(cells) and pitch < widest - row.size * 0.3
    )
