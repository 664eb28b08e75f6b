"""Tells text from the noise that a font with a wrong or missing character map gives."""

import re
import unicodedata

from footnoter.library.pdf.characters import Characters, Line
from footnoter.library.pdf.words import turned

_NO_CHARACTER = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# Signs in the middle of a word, or case that keeps changing.
_ODD = re.compile(r"""[A-Za-z][!"#$%*+;<=>?@\\^`{|}~]+[A-Za-z\d]|[!"#%&*+;<>?@\\^`|~]\d?[!"#$%&'*+<>?@\\^`|~]
    |[a-z][A-Z]{2,}[a-z]|[a-z][A-Z][a-z][A-Z]|[¡-¿×÷]{2}|[À-ÿ]{4}
    |[\d(,/][!\#&?@][\d(%]|[(,./]%[^)]""", re.VERBOSE)  # fmt: skip
_PLAIN = re.compile(
    r"[(\[\"“‘'$€£+-]*(?:[^\W\d_]+(?:[-'’./][^\W\d_]+)*|\d[\d.,:/-]*%?)[)\]\"”’'.,;:!?]*|[-–—•&=$%]"
)
_LATIN_WORD = re.compile(r"[A-Za-z]{4,}")
_REPEATED = re.compile(r"(\W)\1{2,}")
_SAMPLED_LINES = 8
_WORTH_OCR = 150
# Characters that have the same height in nearly every typeface.
_SHORT, _TALL, _HANGING = "acemnorsuvwxz", "bdhklABCDEFGHIKLMNOPRSTUVWXYZ0123456789", "gpqy"
_MEASURED = re.compile(f"[{_SHORT}{_TALL}{_HANGING}]")
_MEASURED_LENGTH = 60


def garbled_lines(characters: Characters) -> list[Line]:
    """Nothing, unless they are enough to be worth OCR: formulas and bullets have odd characters too."""
    lines = characters.lines
    sample = lines[:: len(lines) // _SAMPLED_LINES + 1]
    if not any(_is_garbled(characters, line, line.text[:60]) for line in sample):
        return []
    # A font is bad as a whole, so its lines are judged together.
    fonts: dict[bytes, list[Line]] = {}
    for line in lines:
        fonts.setdefault(characters.font(line.start), []).append(line)
    garbled: list[Line] = []
    for group in fonts.values():
        bad = [line for line in group if _is_garbled(characters, line, line.text)]
        if _length(bad) > _length(group) * 0.5:
            garbled += group
    worth = min(max(_WORTH_OCR, _length(lines) * 0.1), _length(lines) * 0.3)
    return garbled if _length(garbled) >= worth else []


def _length(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _is_garbled(characters: Characters, line: Line, text: str) -> bool:
    unknown = len(_NO_CHARACTER.findall(text))
    if unknown > max(2, len(text) * 0.3):
        return True
    # Counting the commonest letters is far quicker than what follows, and clears nearly every line.
    if text.count(" ") * 12 > len(text) and sum(map(text.count, "eaio")) * 5 > len(text):
        return False
    return _reads_oddly(characters, line, text) and not _is_drawn_as_spelt(characters, line)


def _reads_oddly(characters: Characters, line: Line, text: str) -> bool:
    """So do part numbers, code, DNA and some languages."""
    if characters.is_unmapped(line.start) and characters.is_unmapped(line.start + len(line.text) - 1):
        # PDFium then reports the font's own codes, which are right for many an old font.
        words = text.split()
        if sum(bool(_PLAIN.fullmatch(word)) and not _ODD.search(word) for word in words) < len(words) * 0.5:
            return True
    if len(text) < 20:
        return len(characters.text) < 20 and bool(_ODD.search(text)) and not _LATIN_WORD.search(text)
    if len(_ODD.findall(_REPEATED.sub("", text))) * 14 > len(text):
        return True
    letters = "".join(_LATIN_WORD.findall(unicodedata.normalize("NFKD", text))).lower()
    return len(letters) > max(15, len(text) * 0.5) and sum(map(letters.count, "aeiouy")) < len(letters) * 0.22


def _is_drawn_as_spelt(characters: Characters, line: Line) -> bool:
    """Under a wrong map, a glyph's height says nothing of the letter that it is reported as."""
    text = line.text[:_MEASURED_LENGTH]
    glyphs = [
        (found[0], *_reach(characters, line.start + found.start())) for found in _MEASURED.finditer(text)
    ]
    if len(glyphs) * 3 < len("".join(text.split())):
        return False
    tallest = max(rise for _, rise, _ in glyphs)
    has_tall = any(letter in _TALL for letter, _, _ in glyphs)

    def fits(letter: str, rise: float, drop: float) -> bool:
        if drop > tallest * 0.15:
            return letter in _HANGING
        return letter in (_TALL if has_tall and rise > tallest * 0.85 else _SHORT)

    return tallest > 0 and sum(fits(*glyph) for glyph in glyphs) >= len(glyphs) * 0.8


def _reach(characters: Characters, index: int) -> tuple[float, float]:
    """How far the ink goes above and below the baseline, in font sizes."""
    size, turn = characters.size_and_turn(index)
    _, top, _, bottom = turned(characters.ink(index), turn or 0)
    base = turned(characters.origin(index) * 2, turn or 0)[1]
    return (base - top) / (size or 1), (bottom - base) / (size or 1)
