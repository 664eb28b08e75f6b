"""The straight lines drawn on a page, in the same turned space as its words."""

import itertools
from collections.abc import Iterator
from ctypes import c_float, c_int
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from footnoter.library.pdf.characters import Rectangle
from footnoter.library.pdf.drawings import Drawing, drawings, to_page
from footnoter.library.pdf.words import turned

THICKEST = 3.0
_MOST_SEGMENTS = 2000


class Rule(NamedTuple):
    at: float
    start: float
    end: float


def read_rules(page: Any, turn: int) -> tuple[list[Rule], list[Rule]]:
    """Those that run across, and those that run down."""
    across, down = [], []
    for drawing in drawings(page):
        for box in () if drawing.is_image else _strokes(drawing):
            left, top, right, bottom = turned(box, turn)
            if bottom - top <= THICKEST and right - left > bottom - top:
                across.append(Rule((top + bottom) / 2, left, right))
            elif right - left <= THICKEST < bottom - top:
                down.append(Rule((left + right) / 2, top, bottom))
    return _joined(across), _joined(down)


def _strokes(path: Drawing) -> Iterator[Rectangle]:
    """The edges of a shaded area are not rules: filings shade every other row, a cell at a time."""
    box = path.box()
    if min(box[2] - box[0], box[3] - box[1]) <= THICKEST:
        yield box
        return
    fill, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path.handle, fill, stroked)
    count = raw.FPDFPath_CountSegments(path.handle)
    if count > _MOST_SEGMENTS or (count <= 5 and not stroked.value):
        return
    matrix = to_page(path.handle, path.matrix)
    x, y = c_float(), c_float()
    figures: list[list[tuple[float, float]]] = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path.handle, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return
        if kind == raw.FPDF_SEGMENT_MOVETO or not figures:
            figures.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    for points in figures:
        for part in itertools.pairwise(points) if stroked.value else [points]:
            xs, ys = zip(*part, strict=True)
            yield min(xs), min(ys), max(xs), max(ys)


def _joined(rules: list[Rule]) -> list[Rule]:
    """A rule is often drawn in pieces, one for each cell."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if levels and rule.at - levels[-1][0].at < 1:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    joined: list[Rule] = []
    for level in levels:
        first = len(joined)
        for _, start, end in sorted(level, key=lambda rule: rule.start):
            if len(joined) > first and start - joined[-1].end < 1.2:
                joined[-1] = joined[-1]._replace(end=max(end, joined[-1].end))
            else:
                joined.append(Rule(level[0].at, start, end))
    return [rule for rule in joined if rule.end - rule.start > 5]
