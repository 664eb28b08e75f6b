"""A page's words, placed as if the page were turned so that its text reads across."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from footnoter.library.pdf.characters import Characters, Rectangle, around
from footnoter.library.pdf.cleaning import CJK, HYPHEN_MARKS
from footnoter.library.pdf.repairs import spelled_words

_DIRECTION_SAMPLES = 25
_ENDS_IN_HYPHEN = re.compile(r"\w-")
_BOTH_CJK = re.compile(f"[{CJK}]{{2}}")
# Dots that lead the eye from a label to its figure.
LEADER = re.compile(r"[.·…]{4,}")


@dataclass(eq=False, slots=True)
class Word:
    text: str
    # `left`, `right` and `base` are in the turned space, where `base` grows down the page.
    left: float
    right: float
    base: float
    size: float
    box: Rectangle
    # Its place in the order of drawing, and PDFium's line.
    order: float = 0
    line: int = 0
    bold: bool = False
    upright: bool = True

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.base - self.size * 0.3


def main_turn(characters: Characters) -> int:
    turns: Counter[int] = Counter()
    lines = characters.lines
    for line in lines[:: len(lines) // _DIRECTION_SAMPLES + 1]:
        turns[characters.size_and_turn(line.start)[1] or 0] += len(line.text)
    return max(turns, key=turns.__getitem__, default=0)


def turned(box: Rectangle, turn: int) -> Rectangle:
    """Left, top, right and bottom as a reader of the text sees them."""
    left, bottom, right, top = box
    if turn == 0:
        return left, -top, right, -bottom
    if turn == 1:
        return bottom, left, top, right
    return (-right, bottom, -left, top) if turn == 2 else (-top, -right, -bottom, -left)


def read_words(characters: Characters, turn: int) -> list[Word]:
    words: list[Word] = []
    for number, line in enumerate(characters.lines):
        for text, first, last in spelled_words(characters, line):
            box = around([characters.box(first), characters.box(last)])
            left, top, right, bottom = turned(box, turn)
            size, own_turn = characters.size_and_turn(first)
            upright = own_turn == turn
            if upright and not 0.2 * size < bottom - top < 5 * size:
                # A bitmap font's size is in units of its own.
                size = max(bottom - top, size if size < 100 else 0)
            base = turned(characters.origin(first) * 2, turn)[1] if upright else (top + bottom) / 2
            bold = characters.is_bold(first)
            words.append(Word(text, left, right, base, max(size, 1), box, len(words), number, bold, upright))
    return _mended(list(_seen(words, characters)))


def _seen(words: list[Word], characters: Characters) -> Iterator[Word]:
    """Leaves out words that are cropped away, or printed over themselves to look bold."""
    left, bottom, right, top = characters.bounds
    printed: dict[tuple[str, int], list[Word]] = {}
    for word in words:
        box = word.box
        if characters.is_cropped and (box[2] < left or box[0] > right or box[3] < bottom or box[1] > top):
            continue
        near = min(word.size * 0.15, (word.right - word.left) * 0.4)
        band = int(word.base // 8)
        if not any(
            abs(other.left - word.left) <= near and abs(other.base - word.base) <= word.size * 0.15
            for step in (-1, 0, 1)
            for other in printed.get((word.text, band + step), ())
        ):
            printed.setdefault((word.text, band), []).append(word)
            yield word


def _mended(words: list[Word]) -> list[Word]:
    """Some programs draw a space inside a ligature, and so break its word."""
    mended: list[Word] = []
    for word in words:
        last = mended[-1] if mended else word
        if (
            last.text.endswith(("fi", "fl", "ff", "Th", "ft", "ﬁ", "ﬂ", "ﬀ", "ﬃ", "ﬄ"))
            and word.text[0].islower()
            and last.line == word.line
            # A final f reaches over a real space, too.
            and -0.2 < (word.left - last.right) / word.size < (0.01 if last.text[-1] in "fﬀ" else 0.08)
        ):
            last.text, last.right, last.box = last.text + word.text, word.right, around([last.box, word.box])
        else:
            mended.append(word)
    return mended


def joined(words: Iterable[Word]) -> str:
    """Without a space after a broken word, or where Chinese or Japanese wraps inside a cell."""
    text, last = "", None
    for word in words:
        wraps = last is not None and word.base - last.base > word.size * 0.5
        if wraps and _ENDS_IN_HYPHEN.search(text[-2:]) and word.text not in ("and", "or"):
            text = text[:-1] + HYPHEN_MARKS[0]
        elif (
            last and text[-1] not in HYPHEN_MARKS and not (wraps and _BOTH_CJK.match(text[-1] + word.text[0]))
        ):
            text += " "
        text, last = text + word.text, word
    return text
