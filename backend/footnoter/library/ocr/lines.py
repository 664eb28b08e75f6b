"""Turns a picture upright, reads its lines and keeps those that can be trusted."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from footnoter.core.documents import Box
from footnoter.library.ocr.engine import Line, Quad, detect, length, recognise, thickness
from footnoter.library.ocr.words import Fragment, Word

_TRUSTED_CONFIDENCE = 0.85
# Characters for each line height of length. The recogniser skips scripts that it does not know,
# and is confident of the few digits and commas that are left.
_TRUSTED_DENSITY = 0.45
# It knows Greek letters only as symbols, and half of Vietnamese. It drops the rest from words, with confidence.
_GREEK_WORD = re.compile("[α-ωΑ-Ω]{3}")
_VIETNAMESE = re.compile("[ươ]")
_VIETNAMESE_SHARE = 0.005
_SAMPLES = 4
_SAMPLE_HEIGHTS = 10
_SECOND_TRIES = 12
# In line heights.
_CELL_GAP = 1.1
_UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uff00-\uffef"
_CAPITALS = re.compile(r"\b(?:l*[A-Z]){2,}l*\b")
_WORD = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")


@dataclass(frozen=True)
class Recognised:
    fragments: list[Fragment]
    # Lines that run another way than the page, such as a note up the margin.
    asides: list[Fragment]
    # Of everything that looks like print, by length.
    trusted_share: float


def read_lines(picture: Image.Image) -> Recognised:
    quads = detect(picture)
    turns = _turns_to_upright(picture, quads)
    if turns:
        picture = picture.rotate(90 * turns, expand=True)
        quads = detect(picture)
    lines = recognise(picture, quads)
    text = "".join(line.text for line in lines)
    if len(_VIETNAMESE.findall(text)) > _VIETNAMESE_SHARE * len(text):
        return Recognised([], [], 0)
    doubtful = sorted((line for line in lines if not _is_trusted(line)), key=lambda line: -_extent(line.quad))
    upright = [line for line in lines if _is_trusted(line)]
    # With nothing legible, the script is unknown, and turning lines round would only cost time.
    tries = doubtful[: _SECOND_TRIES if upright else _SAMPLES // 2]
    turned = [found for line in tries if (found := _read_turned(picture, line.quad))]
    slopes = [_slope(line.quad) for line in upright if length(line.quad) > 4 * thickness(line.quad)]
    frame = _Frame(picture.size, turns, float(np.median(slopes)) if slopes else 0)
    printed = sum(_extent(quad) for quad in quads)
    return Recognised(
        [fragment for line in upright for fragment in _fragments(line, frame)],
        [fragment for line in turned for fragment in _fragments(line, frame)],
        sum(_extent(line.quad) for line in upright + turned) / printed if printed else 1,
    )


def _extent(quad: Quad) -> float:
    """In line heights, whichever way the line runs."""
    short, long = sorted((length(quad), thickness(quad)))
    return long / max(short, 1)


def _slope(quad: Quad) -> float:
    across, down = quad[1] - quad[0]
    return math.atan2(down, across)


def _is_trusted(line: Line) -> bool:
    dense = len(line.centres) >= _TRUSTED_DENSITY * (_extent(line.quad) - 2)
    confident = bool(line.text) and line.confidence >= _TRUSTED_CONFIDENCE
    return confident and dense and not _GREEK_WORD.search(line.text)


def _turned(quad: Quad, turns: int) -> Quad:
    """The same outline, read as if the picture were turned anticlockwise by that many right angles."""
    return np.roll(quad, -turns, axis=0)


def _turns_to_upright(picture: Image.Image, quads: Sequence[Quad]) -> int:
    """The lines' shapes give the axis, and reading a few of them both ways gives the direction."""
    level = [quad for quad in quads if length(quad) > 1.5 * thickness(quad)]
    steep = [quad for quad in quads if thickness(quad) > 2 * length(quad)]
    axis = int(sum(map(_extent, steep)) > sum(map(_extent, level)))
    samples = sorted(steep if axis else level, key=_extent)[-_SAMPLES:]

    def legibility(turns: int) -> float:
        lines = recognise(picture, [_middle(_turned(quad, turns)) for quad in samples])
        return sum(len(line.centres) * line.confidence**8 for line in lines)

    return axis + 2 * (legibility(axis + 2) > 1.1 * legibility(axis))


def _middle(quad: Quad) -> Quad:
    half = min(1, _SAMPLE_HEIGHTS / _extent(quad)) / 2
    return _part(quad, 0.5 - half, 0.5 + half)


def _part(quad: Quad, start: float, end: float) -> Quad:
    top, bottom = quad[1] - quad[0], quad[2] - quad[3]
    return np.array(
        [quad[0] + start * top, quad[0] + end * top, quad[3] + end * bottom, quad[3] + start * bottom]
    )


def _read_turned(picture: Image.Image, quad: Quad) -> Line | None:
    ways = (1, 3) if thickness(quad) > length(quad) else (2,)
    best = max(recognise(picture, [_turned(quad, way) for way in ways]), key=lambda line: line.confidence)
    return best if _is_trusted(best) and best.confidence > 0.95 and len(best.centres) > 2 else None


@dataclass(frozen=True)
class _Frame:
    """How the upright picture relates to the page as displayed, and to one whose lines are level."""

    size: tuple[int, int]
    turns: int
    slope: float

    def displayed(self, quad: Quad) -> Box:
        xs, ys = (quad / self.size).clip(0, 1).T
        for _ in range(self.turns):
            xs, ys = 1 - ys, xs
        left, top, right, bottom = (round(float(v), 4) for v in (xs.min(), ys.min(), xs.max(), ys.max()))
        return left, top, right, bottom

    def levelled(self, quad: Quad) -> Box:
        cos, sin = math.cos(self.slope), math.sin(self.slope)
        xs, ys = (quad @ np.array([[cos, -sin], [sin, cos]])).T
        middle, half = float(ys.mean()), thickness(quad) / 2
        return float(xs.min()), middle - half, float(xs.max()), middle + half


def _respelt(word: str) -> str:
    """Without serifs, I and l look alike. Among capitals it is an I, but for Al, Cl and Tl in a formula."""
    return _CAPITALS.sub(lambda run: re.sub("(?<![ACT])l", "I", run.group()), word)


def _fragments(line: Line, frame: _Frame) -> Iterator[Fragment]:
    """The detector sometimes joins neighbouring cells or columns, so a line is split at wide gaps."""
    height = thickness(line.quad) / length(line.quad)
    steps = [after - before for before, after in pairwise(line.centres)]
    reach = 0.75 * min(float(np.median(steps)) if steps else height, height)
    words: list[Word] = []
    first = last = 0.0
    seen = 0
    for match in _WORD.finditer(line.text):
        start = max(0, line.centres[seen] - reach)
        if words and start - last > _CELL_GAP * height:
            yield Fragment(tuple(words), *frame.levelled(_part(line.quad, first, last)))
            words = []
        first = first if words else start
        seen += len(match.group())
        last = min(1, line.centres[seen - 1] + reach)
        spaced = not words or line.text[match.start() - 1].isspace()
        words.append(Word(_respelt(match.group()), frame.displayed(_part(line.quad, start, last)), spaced))
    yield Fragment(tuple(words), *frame.levelled(_part(line.quad, first, last)))
