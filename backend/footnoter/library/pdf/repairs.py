"""Splits a line into words, mending what PDFium gets wrong: letter spacing and right-to-left order."""

import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from footnoter.library.pdf.characters import Characters, Line

# A word's text, and the positions of the characters at its two ends.
Spelled = tuple[str, int, int]

RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc]")
SPACED_LETTERS = re.compile(r" \S (?<=[^\W\d] )[^\W\d]{1,2} [^\W\d] [^\W\d]\b")

# A run of dots is a word of its own, even if it touches a label or a figure.
_WORD = re.compile(r"[.·…]{4,}|(?:[^\s.·…]|[.·…](?![.·…]{3}))+")
_LEFT_TO_RIGHT_RUN = re.compile(r"(?:(?<![^ .])M(?=N))?[LN](?:[LN]|(?<=N)[SM](?=N))*(?:(?<=L)[ SM.]+[LN]+)*")
_DOUBLE = re.compile(r"(\w)\1")
_ALEFS = "اأإآ"


def spelled_words(characters: Characters, line: Line) -> list[Spelled]:
    if not line.text.isascii() and RIGHT_TO_LEFT.search(line.text) and _is_level(characters, line):
        return list(_right_to_left(characters, line))
    words = [(w[0], line.start + w.start(), line.start + w.end() - 1) for w in _WORD.finditer(line.text)]
    letters = sum(len(text) == 1 and text.isalpha() for text, _, _ in words)
    if letters >= max(4, len(words) / 2) and _is_level(characters, line):
        return _unspaced(characters, words)
    if len(words) > 2 and all(len(text) == 1 for text, _, _ in words) and _is_tight(characters, words):
        return [("".join(text for text, _, _ in words), words[0][1], words[-1][2])]
    return [_undoubled(characters, word) if _DOUBLE.search(word[0]) else word for word in words]


def _undoubled(characters: Characters, word: Spelled) -> Spelled:
    """Bold may be faked by printing each letter twice, a little apart. A ligature's letters are not apart."""
    text, first, last = word
    size = characters.size_and_turn(first)[0]

    def once(double: re.Match[str]) -> str:
        index = first + double.start()
        apart = math.dist(characters.origin(index), characters.origin(index + 1))
        left, _, right, _ = characters.box(index)
        return double[1] if size * 0.005 < apart < min(size * 0.12, (right - left) / 2) else double[0]

    return _DOUBLE.sub(once, text), first, last


def _is_tight(characters: Characters, pieces: list[Spelled]) -> bool:
    """Whether the spaces are only PDFium's reading of a font that understates its widths."""
    size, turn = characters.size_and_turn(pieces[0][1])
    return turn == 0 and all(
        not characters.is_space(before[2] + 1)
        and 0 <= characters.box(after[1])[0] - characters.box(before[2])[2] < size * 0.2
        for before, after in pairwise(pieces)
    )


def _is_level(characters: Characters, line: Line) -> bool:
    return characters.size_and_turn(line.start)[1] == 0


def _unspaced(characters: Characters, pieces: list[Spelled]) -> list[Spelled]:
    """In spaced-out type, only a gap well over the usual one ends a word."""
    size = characters.size_and_turn(pieces[0][1])[0]
    gaps = [characters.box(after[1])[0] - characters.box(before[2])[2] for before, after in pairwise(pieces)]
    usual = median(gaps)
    widest = usual + max(size * 0.14, usual * 0.3)
    # Evenly spaced single letters may be just that, as in a row of answers or a formula.
    if usual > size * 0.7 or (usual > size * 0.2 and max(gaps) <= widest and len(pieces) < 6):
        return pieces
    words = pieces[:1]
    for gap, (text, first, last) in zip(gaps, pieces[1:], strict=True):
        if gap > widest or gap < -size:
            words.append((text, first, last))
        else:
            words[-1] = (words[-1][0] + text, words[-1][1], last)
    return words


def _right_to_left(characters: Characters, line: Line) -> Iterator[Spelled]:
    """Reads the glyphs by where they stand, since PDFium misplaces marks, spaces and foreign words."""
    glyphs = _glyphs(characters, line)
    kinds = "".join(_kind(text) for text, _ in glyphs)
    if kinds.count("R") >= kinds.count("L") or re.fullmatch("[^L]*R.*R[^L]*", kinds):
        for run in _LEFT_TO_RIGHT_RUN.finditer(kinds):
            glyphs[run.start() : run.end()] = glyphs[run.start() : run.end()][::-1]
        glyphs.reverse()
    else:
        for run in re.finditer("R(?:[^L]*R)?", kinds):
            part = glyphs[run.start() : run.end()]
            for number in re.finditer("(?:(?<= )M)?N(?:[SM]?N)*", run[0]):
                part[number.start() : number.end()] = part[number.start() : number.end()][::-1]
            glyphs[run.start() : run.end()] = part[::-1]
    for is_space, group in groupby(glyphs, key=lambda glyph: glyph[0] == " "):
        if not is_space:
            texts, indexes = zip(*group, strict=True)
            ends = sorted(indexes, key=lambda index: characters.box(index)[0])
            yield "".join(texts), ends[0], ends[-1]


def _kind(glyph: str) -> str:
    """Right-to-left or left-to-right letter, number, separator in one, sign, space, or anything else."""
    if glyph in (" ", "-", "−", "+"):
        return " " if glyph == " " else "M"
    kind = unicodedata.bidirectional(glyph[0])
    return {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "ET": "N", "CS": "S", "ES": "S"}.get(
        kind, "."
    )


def _glyphs(characters: Characters, line: Line) -> list[tuple[str, int]]:
    """From left to right, each with its marks, and a space for each gap."""
    size = characters.size_and_turn(line.start)[0]
    drawn = [(text, index) for index, text in enumerate(line.text, line.start)]
    marks = [(text, index) for text, index in drawn if unicodedata.category(text) == "Mn"]
    letters = [(text, index) for text, index in drawn if unicodedata.category(text) != "Mn" and text.strip()]
    # A mark may be drawn on a space that takes no room.
    blanks = [characters.box(index) for _, index in drawn if characters.is_space(index)]
    spaces = [(left + right) / 2 for left, _, right, _ in blanks if right - left > size * 0.05]
    placed: list[tuple[float, float, str, int]] = []
    for box, group in groupby(letters, key=lambda letter: characters.box(letter[1])):
        texts, indexes = zip(*group, strict=True)
        placed.append((box[0], box[2], _ligature("".join(texts)), indexes[0]))
    placed.sort(key=lambda glyph: glyph[0] + glyph[1])
    texts_of = {index: text for _, _, text, index in placed}
    for mark, index in marks if placed else []:
        x = sum(characters.ink(index)[::2]) / 2
        texts_of[min(placed, key=lambda g: max(g[0] - x, x - g[1]))[3]] += mark
    glyphs: list[tuple[str, int]] = []
    for before, (left, right, _, index) in zip([None, *placed], placed, strict=False):
        if before and (
            left - before[1] > size * 0.15
            or any(before[0] + before[1] < 2 * x < left + right for x in spaces)
        ):
            glyphs.append((" ", index))
        glyphs.append((texts_of[index], index))
    return glyphs


def _ligature(letters: str) -> str:
    """PDFium reverses the letters of one glyph along with the line. Alef never joins the letter after it."""
    if len(letters) < 2 or not RIGHT_TO_LEFT.match(letters) or letters == "الله":
        return letters
    return letters if letters[-1] in _ALEFS and letters[0] == "ل" else letters[::-1]
