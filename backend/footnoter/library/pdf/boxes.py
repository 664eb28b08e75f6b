"""Finds where a span of a page's text is drawn. Only worker processes import this."""

import ctypes
import re
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

import pypdfium2.raw as raw

from footnoter.library.pdf.annotations import read_notes
from footnoter.library.pdf.arranging import arrange
from footnoter.library.pdf.characters import Characters, Rectangle, around
from footnoter.library.pdf.cleaning import squeezed, squeezed_character
from footnoter.library.pdf.text import open_with_form

_OPEN_FILES = 4
# Of all the files together. A page of text holds a megabyte or so, and takes milliseconds to load.
_OPEN_PAGES = 64
_GRID = 100_000
# A quote this long is not found by chance across the ends of other words.
_DISTINCTIVE = 20


class _Reading:
    """One order of a page's characters or words, in the form that stored text is matched against."""

    def __init__(self, pieces: list[str]) -> None:
        self._ends = list(accumulate(map(len, pieces)))
        self._pieces = pieces
        self.text = "".join(pieces)

    def nearest(self, wanted: str, expected: int) -> int | None:
        """The same words may stand twice on a page."""
        places = (self.text.find(wanted, expected), self.text.rfind(wanted, 0, expected + len(wanted)))
        return min((place for place in places if place >= 0), key=lambda p: abs(p - expected), default=None)

    def boxes(self, start: int, length: int) -> list[Rectangle]:
        first, last = bisect_right(self._ends, start), bisect_left(self._ends, start + length)
        return [self._box(index) for index in range(first, last + 1) if self._pieces[index]]

    def _box(self, index: int) -> Rectangle:
        raise NotImplementedError


class _Drawn(_Reading):
    def __init__(self, characters: Characters) -> None:
        super().__init__(list(map(squeezed_character, characters.text)))
        self._characters = characters

    def _box(self, index: int) -> Rectangle:
        return self._characters.box(index)


class _Arranged(_Reading):
    def __init__(self, characters: Characters, thoroughly: bool) -> None:
        blocks = arrange(characters, read_notes(characters), thoroughly)
        self._words = [word for block in blocks for word in block.words]
        super().__init__([squeezed(word.text) for word in self._words])

    def _box(self, index: int) -> Rectangle:
        return self._words[index].box


class _Page:
    def __init__(self, pdf: Any, index: int) -> None:
        self._characters = Characters(pdf, index)
        self._drawn = _Drawn(self._characters)

    def close(self) -> None:
        self._characters.close()

    @cached_property
    def _laid_out(self) -> _Reading:
        return _Arranged(self._characters, thoroughly=True)

    @cached_property
    def _filled_in(self) -> _Reading:
        return _Arranged(self._characters, thoroughly=False)

    def _readings(self) -> Iterator[_Reading]:
        """Every order in which the text may have been stored, the cheapest first."""
        yield self._drawn
        yield self._laid_out
        yield self._filled_in

    def boxes(self, before: str, quote: str) -> list[list[float]]:
        found = self._find(squeezed(before), squeezed(quote))
        if not found:
            # A page that another version arranged: its lines and cells are still as they are drawn.
            for piece in re.split(r"(?<=[\n\t])", quote):
                if len(wanted := squeezed(piece)) > 3 and self._drawn.text.count(wanted) == 1:
                    found += self._drawn.boxes(self._drawn.text.find(wanted), len(wanted))
        # Text that runs down the page makes fewer lines that way.
        lines = min(_lines(found, False), _lines(found, True), key=len)
        displayed = map(self._displayed, lines)
        return [box for box in displayed if box[0] < box[2] and box[1] < box[3]]

    def _find(self, before: str, wanted: str) -> list[Rectangle]:
        if not wanted:
            return []
        for reading in self._readings():
            if reading.text.startswith(before + wanted):
                return reading.boxes(len(before), len(wanted))
            if len(wanted) >= _DISTINCTIVE and reading.text.count(wanted) == 1:
                return reading.boxes(reading.text.find(wanted), len(wanted))
        for reading in self._readings():
            if (start := reading.nearest(wanted, len(before))) is not None:
                return reading.boxes(start, len(wanted))
        return []

    def _displayed(self, box: Rectangle) -> list[float]:
        xs, ys = zip(self._point(*box[:2]), self._point(*box[2:]), strict=True)
        return [min(max(value / _GRID, 0.0), 1.0) for value in (min(xs), min(ys), max(xs), max(ys))]

    def _point(self, x: float, y: float) -> tuple[int, int]:
        """PDFium applies the page's rotation and crop box, as it does when drawing."""
        across, down = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(self._characters.page, 0, 0, _GRID, _GRID, 0, x, y, across, down)
        return across.value, down.value


def _lines(boxes: list[Rectangle], sideways: bool) -> list[Rectangle]:
    """Joins each box to the one before it if they are on one line."""
    low, high = (0, 2) if sideways else (1, 3)
    lines: list[Rectangle] = []
    for last, box in zip([None, *boxes], boxes, strict=False):
        if last and (
            min(last[high], box[high]) - max(last[low], box[low])
            >= 0.5 * min(last[high] - last[low], box[high] - box[low])
        ):
            lines[-1] = around([lines[-1], box])
        else:
            lines.append(box)
    return lines


class Locator:
    """Keeps recent files and pages open, since an answer cites the same few."""

    def __init__(self) -> None:
        self._files: OrderedDict[str, Any] = OrderedDict()
        self._pages: OrderedDict[tuple[str, int], _Page] = OrderedDict()

    def locate(self, path: str, page: int, before: str, quote: str) -> list[list[float]]:
        if path not in self._files:
            self._files[path] = open_with_form(path)
        self._files.move_to_end(path)
        if len(self._files) > _OPEN_FILES:
            self.forget(next(iter(self._files)))
        if (path, page) not in self._pages:
            self._pages[path, page] = _Page(self._files[path], page - 1)
        self._pages.move_to_end((path, page))
        if len(self._pages) > _OPEN_PAGES:
            self._pages.popitem(last=False)[1].close()
        return self._pages[path, page].boxes(before, quote)

    def forget(self, path: str) -> None:
        if path in self._files:
            for key in [key for key in self._pages if key[0] == path]:
                self._pages.pop(key).close()
            self._files.pop(path).close()

    def close(self) -> None:
        for path in list(self._files):
            self.forget(path)
