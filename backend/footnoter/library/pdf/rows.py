"""Groups words by where they stand: into rows across the page, and phrases within a row."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from footnoter.library.pdf.repairs import RIGHT_TO_LEFT
from footnoter.library.pdf.words import LEADER, Word, joined

_FIGURE = re.compile(
    r"""[-–−+±~<>≤≥(\[ ]*(?:[A-Z]{0,2}[$€£¥₹])?[-–−( ]*\.?\d[\d.,' ]*[%)\]*†‡x× ]*(?:[KMBkm]|bps|pts?|pp)?
        (?:\ ?\(?[±+-−]\ ?[\d.]+%?\)?|\ ?\(\w{1,2}\)|\ ?\([\d.]+%?\))*
    | [$€£¥₹]?\ ?(?:[-–—−*]{1,3}|[Nn]/?[AaMm])\ ?%?""",
    re.VERBOSE,
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?[-–/] ?\d{2,4})?(?: ?\(\w\)|\*)*")
_CURRENCY = re.compile(r"\(?[A-Z]{0,2}[$€£¥₹]\(?")
_SUFFIX = re.compile(r"[%)]+|bps|pts")


@dataclass(eq=False)
class Phrase:
    """Words with no more than a space between them, from left to right."""

    words: list[Word]

    @cached_property
    def text(self) -> str:
        return joined(in_reading_order(self.words))

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @cached_property
    def is_year(self) -> bool:
        return bool(_YEAR.fullmatch(self.text))

    @cached_property
    def is_figure(self) -> bool:
        # A day of the month ends in a comma.
        possible = len(self.text) < 40 and not self.is_year and not self.text.endswith(",")
        return possible and bool(_FIGURE.fullmatch(self.text))


@dataclass(eq=False)
class Row:
    words: list[Word]
    base: float
    size: float
    leaders: list[Word] = field(default_factory=list)

    @cached_property
    def phrases(self) -> list[Phrase]:
        groups: list[list[Word]] = []
        for word in self.words:
            if groups and _continues(groups[-1], word, self.size):
                groups[-1].append(word)
            else:
                groups.append([word])
        return [Phrase(group) for group in groups]

    @property
    def has_figures(self) -> bool:
        """Beside its label."""
        return any(phrase.is_figure for phrase in self.phrases[1:])

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words)


def _continues(phrase: list[Word], word: Word, size: float) -> bool:
    last = phrase[-1]
    gap = (word.left - last.right) / size
    if _CURRENCY.fullmatch(last.text) and (len(phrase) == 1 or gap < 0.7):
        return gap < 25 and (gap < 0.7 or bool(_FIGURE.fullmatch(word.text)))
    if _SUFFIX.fullmatch(word.text) and (last.text[-1].isdigit() or last.text[-1] in ")—–"):
        return gap < 2.5
    if gap > 0.75:
        return False
    if _CURRENCY.match(word.text) and Phrase(phrase).is_figure:
        return False
    return gap < 0.42 or not (_FIGURE.fullmatch(word.text) and len(phrase) < 3 and _is_number(phrase))


def _is_number(words: list[Word]) -> bool:
    return bool(_FIGURE.fullmatch(joined(words)))


def rows_of(words: list[Word]) -> list[Row]:
    """From top to bottom. Raised and lowered characters stay in their row; dotted leaders are set aside."""
    rows: list[Row] = []
    for word in sorted(words, key=lambda word: word.base):
        row = rows[-1] if rows else None
        if row and word.base - row.base <= 0.45 * min(
            max(word.size, row.size), 1.6 * min(word.size, row.size)
        ):
            row.words.append(word)
            if word.size > row.size * 1.15:
                row.base, row.size = word.base, word.size
        else:
            rows.append(Row([word], word.base, word.size))
    for above, row in pairwise(rows):
        if above.size < row.size * 0.8 and row.base - above.base < row.size * 0.7:
            row.words, above.words = row.words + above.words, []
    rows = [row for row in rows if row.words]
    for row in rows:
        row.words.sort(key=lambda word: word.left)
        dots = [word for word in row.words if word.text == "." or LEADER.fullmatch(word.text)]
        if len(dots) < len(row.words) and sum(len(word.text) for word in dots) >= 4:
            row.leaders, row.words = dots, [word for word in row.words if word not in dots]
    return rows


def in_reading_order(words: list[Word]) -> list[Word]:
    """Words of one row, given from left to right."""
    if any(not word.text.isascii() and RIGHT_TO_LEFT.search(word.text) for word in words):
        one_line = len({word.line for word in words}) == 1
        return sorted(words, key=lambda word: word.order) if one_line else words[::-1]
    return words


def reads_right_to_left(words: list[Word]) -> bool:
    worded = [word.text for word in words if word.text[0].isalpha()]
    return sum(not text.isascii() and bool(RIGHT_TO_LEFT.search(text)) for text in worded) * 2 > len(worded)
