"""A page's characters, and how and where each is drawn."""

import ctypes
import math
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from footnoter.library.pdf.cleaning import CJK, HYPHEN_MARKS
from footnoter.library.pdf.glyphs import ACCENTS, accented, symbol

# Left, bottom, right and top in the page's own space, before it is rotated and cropped.
Rectangle = tuple[float, float, float, float]

_LINE = re.compile(f"[^\\s\x00][^\r\n{HYPHEN_MARKS}]*[{HYPHEN_MARKS}]?")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi(?!um)|cmbx|sfbx|-bd|,bd|tb$", re.IGNORECASE)
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")
_FARTHEST_LETTER = 80
_CJK_PAIR = re.compile(f"[{CJK}]{{2}}")
_INK = re.compile(r"\S")
_BULLET = re.compile("\n[!-~¡-ÿ](?= )")
_SUSPECT = re.compile(f"[{''.join(ACCENTS)}ýþüû£\uf020-\uf0ff]")


@dataclass(eq=False, slots=True)
class Line:
    """Characters that PDFium takes for one line, and the point where the first one stands."""

    start: int
    text: str
    x: float
    y: float


class Characters:
    """An open page. Positions in `text` are PDFium's own, so they can be asked about.

    It holds bare handles, since pypdfium2's objects add a twentieth to the time of reading. Close it before its file.
    """

    def __init__(self, pdf: Any, index: int) -> None:
        self.page = raw.FPDF_LoadPage(pdf.raw, index)
        if not self.page:
            raise pdfium.PdfiumError("Failed to load the page.")
        self.form = pdf.formenv.raw if pdf.formenv else None
        if self.form:
            raw.FORM_OnAfterLoadPage(self.page, self.form)
        self._box = raw.FS_RECTF()
        self._matrix = raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(128)
        # Passing a ready pointer halves the time of a call, and a page takes hundreds.
        self._to_box, self._to_matrix = ctypes.byref(self._box), ctypes.byref(self._matrix)
        self._to_x, self._to_y = ctypes.byref(self._x), ctypes.byref(self._y)
        self.is_vertical = False
        self._load()
        self._turn_upright()
        self._mend_glyphs()

    def _load(self) -> None:
        self.handle = raw.FPDFText_LoadPage(self.page)
        count = max(raw.FPDFText_CountChars(self.handle), 0)
        # ctypes makes a class for each length, which takes longer than reading the text.
        buffer = (ctypes.c_ushort * 2 ** (count + 1).bit_length())()
        length = max(raw.FPDFText_GetText(self.handle, 0, count, buffer) - 1, 0)
        self.text = str(memoryview(buffer)[:length], "utf-16-le", "ignore")
        if len(self.text) != count:
            # PDFium's text leaves some characters out, and then its positions are not theirs.
            codes = (raw.FPDFText_GetUnicode(self.handle, index) for index in range(count))
            text = "".join(chr(code) if code <= 0x10FFFF else "\x00" for code in codes)
            self.text = _SURROGATE_PAIR.sub(_paired, text)

    def _turn_upright(self) -> None:
        """PDFium sorts what is level from the displayed left, which scrambles text that runs another way."""
        shown = raw.FPDFPage_GetRotation(self.page)
        middle = _INK.search(self.text, len(self.text) // 2)
        if not middle or self._direction(middle.start()) == shown:
            return
        samples = (_INK.search(self.text, len(self.text) * sixth // 6) for sixth in (1, 3, 5))
        starts = [sample.start() for sample in samples if sample]
        turns = list(map(self._direction, starts))
        turn = max(turns, key=turns.count)
        self.is_vertical = sum(map(self._runs_down, starts)) > 1
        if turn is not None and turn != shown and turns.count(turn) > 1:
            raw.FPDFText_ClosePage(self.handle)
            raw.FPDFPage_SetRotation(self.page, turn)
            self._load()
            raw.FPDFPage_SetRotation(self.page, shown)

    def _direction(self, index: int) -> int | None:
        return 3 if self._runs_down(index) else self.size_and_turn(index)[1]

    def _runs_down(self, index: int) -> bool:
        """Whether Chinese or Japanese is set in columns here, with its characters upright."""
        if not (pair := _CJK_PAIR.search(self.text, index, index + 8)):
            return False
        (x, y), (next_x, next_y) = self.origin(pair.start()), self.origin(pair.start() + 1)
        return abs(next_x - x) * 4 < y - next_y and self.size_and_turn(pair.start())[1] == 0

    def _mend_glyphs(self) -> None:
        """Every character keeps its position. One that is dropped leaves a null."""
        changes: dict[int, str] = {}
        for found in (*_SUSPECT.finditer(self.text), *_BULLET.finditer(self.text)):
            index = found.end() - 1
            character = self.text[index]
            if (seen := symbol(character, self.font(index))) != character:
                changes[index] = seen
            elif character in ACCENTS:
                changes.update(self._accent_on_its_letter(index))
        if changes:
            text = list(self.text)
            for index, character in changes.items():
                text[index] = character
            self.text = "".join(text)

    def _accent_on_its_letter(self, index: int) -> dict[int, str]:
        """TeX draws an accent as a glyph of its own, which PDFium may report some words after its letter."""
        text, accent = self.text, self.text[index]
        left, bottom, right, _ = self.ink(index)
        size = self.size_and_turn(index)[0]
        is_code = accent == "`" and text[index - 1 : index + 2] != " ` "
        farthest = max(index - (2 if is_code else _FARTHEST_LETTER), 0)
        for other in range(min(index + 2, len(text) - 1), farthest - 1, -1):
            if text[other].isalpha() and (letter := accented(text[other], accent)):
                box = self.box(other)
                if (
                    box[0] < (left + right) / 2 < box[2]
                    and -size * 0.4 < bottom - self.origin(other)[1] < size
                ):
                    return {**self._without(index), other: letter}
        return {}

    def _without(self, index: int) -> dict[int, str]:
        """Drops a character, and the spaces that PDFium inferred around it unless a word ends there."""
        before = index - 1 - (self.text[index - 1 : index] == " ")
        after = index + 1 + (self.text[index + 1 : index + 2] == " ")
        dropped = dict.fromkeys(range(before + 1, after), "\x00")
        inside = before >= 0 and after < len(self.text) and after - before > 2
        if inside and self.box(after)[0] - self.box(before)[2] > self.size_and_turn(index)[0] * 0.1:
            dropped[before + 1] = " "
        return dropped

    def close(self) -> None:
        raw.FPDFText_ClosePage(self.handle)
        if self.form:
            raw.FORM_OnBeforeClosePage(self.page, self.form)
        raw.FPDF_ClosePage(self.page)
        self.handle = self.page = self.form = None

    @cached_property
    def lines(self) -> list[Line]:
        lines = []
        handle, x, y, to_x, to_y = self.handle, self._x, self._y, self._to_x, self._to_y
        get_origin = raw.FPDFText_GetCharOrigin
        for line in _LINE.finditer(self.text):
            get_origin(handle, start := line.start(), to_x, to_y)
            lines.append(Line(start, line[0].rstrip(), x.value, y.value))
        return lines

    @cached_property
    def bounds(self) -> Rectangle:
        """The part of the page that is shown."""
        box = self._box
        raw.FPDF_GetPageBoundingBox(self.page, self._to_box)
        return box.left, box.bottom, box.right, box.top

    @cached_property
    def is_cropped(self) -> bool:
        """Text may also overflow a page that is not cropped, and its author meant that to be read."""
        left, bottom, right, top = sheet = [ctypes.c_float() for _ in range(4)]
        if not raw.FPDFPage_GetMediaBox(self.page, left, bottom, right, top):
            return bool(raw.FPDFPage_GetCropBox(self.page, left, bottom, right, top))
        return any(abs(shown - edge.value) > 1 for shown, edge in zip(self.bounds, sheet, strict=True))

    def leave_out(self, lines: list[Line]) -> None:
        unwanted = set(lines)
        self.lines = [line for line in self.lines if line not in unwanted]
        text = list(self.text)
        for line in lines:
            text[line.start : line.start + len(line.text)] = "\x00" * len(line.text)
        self.text = re.sub("\x00\\s+", lambda blank: "\x00" * len(blank[0]), "".join(text))

    def box(self, index: int) -> Rectangle:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self.handle, index, self._to_box)
        return box.left, box.bottom, box.right, box.top

    def ink(self, index: int) -> Rectangle:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self.handle, index, left, right, bottom, top)
        return left.value, bottom.value, right.value, top.value

    def origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self.handle, index, self._to_x, self._to_y)
        return self._x.value, self._y.value

    def size_and_turn(self, index: int) -> tuple[float, int | None]:
        """The size in points, and the quarter turns anticlockwise. Slanted text has none."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self.handle, index, self._to_matrix)
        a, b = matrix.a, matrix.b
        if b == 0 and a > 0:
            return abs(raw.FPDFText_GetFontSize(self.handle, index) * matrix.d), 0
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
