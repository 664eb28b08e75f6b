"""A page's characters, and how and where each is drawn."""

import ctypes
import math
import re
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from footnoter.library.pdf.cleaning import HYPHEN_MARKS

# Left, bottom, right and top in the page's own space, before it is rotated and cropped.
Rectangle = tuple[float, float, float, float]

_LINE = re.compile(f"\\S[^\r\n{HYPHEN_MARKS}]*[{HYPHEN_MARKS}]?")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi(?!um)|cmbx|sfbx|-bd|,bd|tb$", re.IGNORECASE)
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")


class Line(NamedTuple):
    """Characters that PDFium takes for one line, and the point where the first one stands."""

    start: int
    text: str
    x: float
    y: float


class Characters:
    """Positions in `text` are PDFium's own, so they can be asked about."""

    def __init__(self, page: Any) -> None:
        self.page = page
        self._textpage = page.get_textpage()
        self.handle = self._textpage.raw
        count = self._textpage.count_chars()
        self.text: str = self._textpage.get_text_range()
        if len(self.text) != count:
            # PDFium's text leaves some characters out, and then its positions are not theirs.
            codes = (raw.FPDFText_GetUnicode(self.handle, index) for index in range(count))
            text = "".join(chr(code) if code <= 0x10FFFF else "\x00" for code in codes)
            self.text = _SURROGATE_PAIR.sub(_paired, text)
        self._box = raw.FS_RECTF()
        self._matrix = raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(128)

    @cached_property
    def lines(self) -> list[Line]:
        return [
            Line(line.start(), line[0].rstrip(), *self.origin(line.start()))
            for line in _LINE.finditer(self.text)
        ]

    def leave_out(self, lines: list[Line]) -> None:
        unwanted = set(lines)
        self.lines = [line for line in self.lines if line not in unwanted]
        text = list(self.text)
        for line in lines:
            text[line.start : line.start + len(line.text)] = "\x00" * len(line.text)
        self.text = re.sub("\x00\\s+", lambda blank: "\x00" * len(blank[0]), "".join(text))

    def box(self, index: int) -> Rectangle:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self.handle, index, box)
        return box.left, box.bottom, box.right, box.top

    def ink(self, index: int) -> Rectangle:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self.handle, index, left, right, bottom, top)
        return left.value, bottom.value, right.value, top.value

    def origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self.handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def size_and_turn(self, index: int) -> tuple[float, int | None]:
        """The size in points, and the quarter turns anticlockwise. Slanted text has none."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self.handle, index, matrix)
        a, b = matrix.a, matrix.b
        height = abs(a * matrix.d - b * matrix.c) / (math.hypot(a, b) or 1)
        size = abs(raw.FPDFText_GetFontSize(self.handle, index)) * height
        if abs(b) <= abs(a) * 0.05:
            return size, 0 if a > 0 else 2
        return size, (1 if b > 0 else 3) if abs(a) <= abs(b) * 0.05 else None

    def font(self, index: int) -> bytes:
        length = raw.FPDFText_GetFontInfo(self.handle, index, self._font, len(self._font), None)
        return self._font.value if 0 < length <= len(self._font) else b""

    def is_bold(self, index: int) -> bool:
        return _names_bold(self.font(index))

    def is_space(self, index: int) -> bool:
        """Whether the page draws a space here, as against one that PDFium infers from a gap."""
        return self.text[index].isspace() and not raw.FPDFText_IsGenerated(self.handle, index)

    def is_unmapped(self, index: int) -> bool:
        """Whether the font fails to say which character this is, so that PDFium guessed."""
        return bool(raw.FPDFText_HasUnicodeMapError(self.handle, index) == 1)


@lru_cache(maxsize=256)
def _names_bold(font: bytes) -> bool:
    return bool(_BOLD.search(font.rpartition(b"+")[2]))


def _paired(surrogates: re.Match[str]) -> str:
    character = surrogates[0].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return character + "\x00"


def around(boxes: list[Rectangle]) -> Rectangle:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)
