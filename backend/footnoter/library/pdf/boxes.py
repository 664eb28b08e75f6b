"""Finds where a span of a page's text is drawn. Only worker processes import this."""

import ctypes
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from functools import cache
from itertools import accumulate
from typing import Any

import pypdfium2.raw as raw

from footnoter.library.pdf.text import character_at, open_pdf

_OPEN_FILES = 4
_OPEN_PAGES = 16
_GRID = 100_000
# What cleaning a page's text may add, drop or change.
_UNRELIABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\xad\u200b\ufeff\ufffe\uffff\U00010000-\U0010ffff-]+")


@cache
def _squeezed_character(character: str) -> str:
    return _UNRELIABLE.sub("", unicodedata.normalize("NFKD", character))


def _squeezed(text: str) -> str:
    return "".join(map(_squeezed_character, text))


class _Page:
    """A page's drawn characters, in the form that stored text is matched against."""

    def __init__(self, page: Any) -> None:
        self.page = page
        self._textpage = page.get_textpage()
        count = self._textpage.count_chars()
        self._drawn: str = self._textpage.get_text_range()
        if len(self._drawn) != count:
            # PDFium's text leaves some characters out, and then its positions are not theirs.
            self._drawn = "".join(character_at(self._textpage.raw, index) for index in range(count))
        pieces = list(map(_squeezed_character, self._drawn))
        self._ends = list(accumulate(map(len, pieces)))
        self._text = "".join(pieces)

    def boxes(self, before: str, quote: str) -> list[list[float]]:
        wanted, expected = _squeezed(quote), len(_squeezed(before))
        # The same words may stand twice on a page.
        places = (self._text.find(wanted, expected), self._text.rfind(wanted, 0, expected + len(wanted)))
        start = min((p for p in places if p >= 0), key=lambda p: abs(p - expected), default=None)
        if start is None or not wanted:
            return []
        lines: dict[int, list[tuple[float, float, float, float]]] = {}
        box = raw.FS_RECTF()
        line = 0
        for index in range(bisect_right(self._ends, start), bisect_left(self._ends, start + len(wanted)) + 1):
            character = self._drawn[index]
            line += character in "\n\x02\ufffe"
            if _squeezed_character(character) and raw.FPDFText_GetLooseCharBox(
                self._textpage.raw, index, box
            ):
                lines.setdefault(line, []).append((box.left, box.bottom, box.right, box.top))
        displayed = (self._displayed(boxes) for boxes in lines.values())
        return [box for box in displayed if box[0] < box[2] and box[1] < box[3]]

    def _displayed(self, boxes: list[tuple[float, float, float, float]]) -> list[float]:
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        xs, ys = zip(self._point(min(lefts), min(bottoms)), self._point(max(rights), max(tops)), strict=True)
        return [min(max(value / _GRID, 0.0), 1.0) for value in (min(xs), min(ys), max(xs), max(ys))]

    def _point(self, x: float, y: float) -> tuple[int, int]:
        """PDFium applies the page's rotation and crop box, as it does when drawing."""
        across, down = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(self.page.raw, 0, 0, _GRID, _GRID, 0, x, y, across, down)
        return across.value, down.value


class Locator:
    """Keeps recent files and pages open, since an answer cites the same few."""

    def __init__(self) -> None:
        self._files: OrderedDict[str, tuple[Any, OrderedDict[int, _Page]]] = OrderedDict()

    def locate(self, path: str, page: int, before: str, quote: str) -> list[list[float]]:
        if path not in self._files:
            self._files[path] = (open_pdf(path), OrderedDict())
        self._files.move_to_end(path)
        if len(self._files) > _OPEN_FILES:
            self.forget(next(iter(self._files)))
        pdf, pages = self._files[path]
        if page not in pages:
            pages[page] = _Page(pdf[page - 1])
        pages.move_to_end(page)
        if len(pages) > _OPEN_PAGES:
            pages.popitem(last=False)[1].page.close()
        return pages[page].boxes(before, quote)

    def forget(self, path: str) -> None:
        if opened := self._files.pop(path, None):
            opened[0].close()
