"""Decides, in a fraction of a millisecond, whether a page needs a slower reading."""

import re
from collections import Counter
from ctypes import c_int
from itertools import pairwise

import pypdfium2.raw as raw

from footnoter.library.pdf.characters import Characters, Line
from footnoter.library.pdf.drawings import drawings
from footnoter.library.pdf.repairs import RIGHT_TO_LEFT, SPACED_LETTERS
from footnoter.library.pdf.rules import THICKEST

# A stamp or a title is no longer than this.
_LITTLE_TEXT = 120
_MARGIN = 0.12
_PICTURED_SHARE = 0.4
# About as many as the outlines of a line or two of text have.
_OUTLINE_SEGMENTS = 1500
_ENDS_IN_FIGURES = re.compile(
    r"(?:^|\s)[$(€£-]*(?:\d[\d,.]*|[—–-])[ %)]*(\s[$(€£ -]*(?:\d[\d,.]*|[—–-])[ %)]*)?$"
)
_BROKEN_LIGATURE = re.compile("f[il] [a-zé]")
# Of letters printed twice, PDFium keeps the narrow ones.
_DOUBLED = re.compile(r"ii(?<=[^\Wivx]ii)[a-hj-z]")
_PROBED_LINES = 5


def is_pictured(characters: Characters) -> bool:
    """Whether the page's words, if it has any, are in an image or drawn as curves."""
    if len(characters.text) > _LITTLE_TEXT * 8:
        return False
    left, bottom, right, top = characters.bounds
    across, down = (right - left) * _MARGIN / 2, (top - bottom) * _MARGIN
    inside = [
        line
        for line in characters.lines
        if bottom + down < line.y < top - down and left + across < line.x < right - across
    ]
    if sum(len(line.text) for line in inside) > _LITTLE_TEXT:
        return False
    covered, segments = 0.0, 0
    fill, stroked = c_int(), c_int()
    for drawing in drawings(characters.page):
        if drawing.is_image:
            x0, y0, x1, y1 = drawing.box()
            covered += max(0, min(x1, right) - max(x0, left)) * max(0, min(y1, top) - max(y0, bottom))
        elif (count := raw.FPDFPath_CountSegments(drawing.handle)) > 6:
            raw.FPDFPath_GetDrawMode(drawing.handle, fill, stroked)
            segments += count if fill.value or not characters.lines else 0
    share = covered / max((right - left) * (top - bottom), 1)
    if not characters.lines:
        return share > 0.002 or segments > 30
    if not inside:
        return share > _PICTURED_SHARE / 3 or segments > _OUTLINE_SEGMENTS / 3
    return share > _PICTURED_SHARE or segments > _OUTLINE_SEGMENTS


def needs_layout(characters: Characters, text: str) -> bool:
    lines = characters.lines
    return bool(lines) and (
        _has_figures(lines)
        or bool(SPACED_LETTERS.search(text) or _BROKEN_LIGATURE.search(text) or _DOUBLED.search(text))
        or (not text.isascii() and bool(RIGHT_TO_LEFT.search(text)))
        or _is_misplaced(characters)
        or _has_wrapped_cells(lines)
        or _has_gaps(characters)
        or _has_grid(characters)
    )


def _has_figures(lines: list[Line]) -> bool:
    weight = 0
    for line in lines[1:-1] if len(lines) > 8 else lines:
        if line.text[-1] in "0123456789%)—–-" and (found := _ENDS_IN_FIGURES.search(line.text[-30:])):
            weight += 2 if found[1] else 1
    return weight >= 4


def _is_misplaced(characters: Characters) -> bool:
    """Lines printed twice or cropped away, or drawn after those that they are read before."""
    left, bottom, right, top = characters.bounds
    lines = characters.lines
    if any(not (left - 5 <= line.x <= right and bottom - 5 <= line.y <= top) for line in lines):
        return True
    if len({(line.text, line.y // 4) for line in lines}) < len(lines):
        return True
    if any(_is_repeated(line.text) for line in lines[:8]):
        return True
    if len(lines) > 3 and max(line.y for line in lines[3:]) > max(line.y for line in lines[:3]) + 30:
        return True
    long = [line for line in lines if len(line.text) > 25]
    return any(b.x < a.x - 100 and b.y > a.y - 1 for a, b in pairwise(long))


def _is_repeated(text: str) -> bool:
    half = len(text) // 2
    by_letter = half > 2 and text[0] == text[1] != text[2] == text[3]
    return by_letter or (half > 1 and text[0] == text[-half] and text[:half] == text[-half:])


def _has_wrapped_cells(lines: list[Line]) -> bool:
    """Lines keep starting at the same place far to the right of the line above."""
    indents = [round(b.x) for a, b in pairwise(lines) if b.x > a.x + 45 and b.y < a.y + 20]
    return len(set(indents)) < len(indents) - 1


def _has_gaps(characters: Characters) -> bool:
    """Probes a few lines for the gap between two columns, be they of prose or of a table."""
    lines = [line for line in characters.lines if " " in line.text and len(line.text) > 10]
    probed = lines[1 :: len(lines) // _PROBED_LINES + 1] if len(lines) > 8 else lines
    gaps = 0
    for done, line in enumerate(probed):
        if gaps == 2 or gaps + len(probed) - done < 2:
            break
        gaps += _has_gap(characters, line)
    return gaps == 2


def _has_gap(characters: Characters, line: Line) -> bool:
    length = len(line.text)
    # A bullet or a number stands apart from its text too, and a long line is split near its middle.
    start, end = (length * 7 // 20, length * 13 // 20) if length > 70 else (5, length)
    while (space := line.text.find(" ", start, end)) >= 0:
        start = space + 1
        before, after = characters.box(line.start + space - 1), characters.box(line.start + start)
        if max(after[0] - before[2], after[1] - before[3]) > (before[3] - before[1]) * 0.9 > 0:
            return True
    return False


def _has_grid(characters: Characters) -> bool:
    shapes: Counter[str] = Counter()
    for drawing in drawings(characters.page, most=40):
        if not drawing.is_image:
            left, bottom, right, top = drawing.box()
            if right - left <= THICKEST and top - bottom > 6:
                shapes["down"] += 1
            elif right - left > 20 and top - bottom > 6:
                fill, stroked = c_int(), c_int()
                raw.FPDFPath_GetDrawMode(drawing.handle, fill, stroked)
                many = raw.FPDFPath_CountSegments(drawing.handle) > 10
                shapes["box"] += 4 if stroked.value and many else stroked.value
            if shapes["down"] >= 3 or shapes["box"] >= 4:
                return True
    return False
