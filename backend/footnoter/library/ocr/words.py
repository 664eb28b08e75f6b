"""Recognised words, where they stand, and the boxes of any span of their text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from footnoter.core.documents import Box


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    # False inside a run of Chinese or Japanese, where each character is a word.
    spaced: bool = True


@dataclass(frozen=True)
class Fragment:
    """Words that stand close together on one line. Its edges are pixels of the upright, straightened page."""

    words: tuple[Word, ...]
    left: float
    top: float
    right: float
    bottom: float

    @cached_property
    def text(self) -> str:
        return "".join(" " * word.spaced + word.text for word in self.words).lstrip()

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class PlacedWord(NamedTuple):
    """A word's span of the page's text, its printed line and its box. Stored as a list, in this order."""

    start: int
    end: int
    line: int
    left: float
    top: float
    right: float
    bottom: float


def boxes_of(words: Iterable[Sequence[float]], start: int, end: int) -> list[Box]:
    """One for each printed line that the span touches."""
    lines: dict[float, list[Sequence[float]]] = {}
    for first, last, line, *box in words:
        if first < end and start < last:
            lines.setdefault(line, []).append(box)
    edges = (zip(*boxes, strict=True) for boxes in lines.values())
    return [(min(lefts), min(tops), max(rights), max(bottoms)) for lefts, tops, rights, bottoms in edges]
