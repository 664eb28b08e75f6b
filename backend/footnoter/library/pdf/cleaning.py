"""Turns the characters that PDFium reports into the text that is stored."""

import re
import unicodedata
from functools import cache

# PDFium's marks for a hyphen at a line's end. It reports no line break after one.
HYPHEN_MARKS = "\ufffe\x02"
CJK = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff60"

_LINE_END_HYPHEN = re.compile(f"[{HYPHEN_MARKS}]")
_WORD_BEFORE = re.compile(r"\w*$")
_WORD_AFTER = re.compile(r"\w*")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff\uffff]"
)
# Glyphs that stand for other characters: radicals, ligatures, and vertical and Arabic letter forms.
_GLYPH_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]")
_SOFT_BREAK = re.compile(r"\xad *\n")
_ANY_CJK = re.compile(f"[{CJK}]")
_VERTICAL = re.compile(f"(?m)^(?:[{CJK}]\n){{3,}}[{CJK}]$")
_SPACED_CJK = re.compile(f"(?<!\\S)(?:[{CJK}] ){{3,}}[{CJK}](?!\\S)")
_FULL_CJK_LINE = 16
# What cleaning a page's text may add, drop or change.
_UNRELIABLE = re.compile(
    "[\\s\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff\ufffe\uffff\U00010000-\U0010ffff-]+"
)


def clean(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")
    text = clean_line(_SOFT_BREAK.sub("", text))
    text = "\n".join(line.strip() for line in text.split("\n")).strip()
    return _joined_cjk(text) if not text.isascii() and _ANY_CJK.search(text) else text


def clean_line(text: str) -> str:
    """Keeps tabs, even at the ends, where they stand for empty cells."""
    text = _GLYPH_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text.replace("\xa0", " "))
    return _INVISIBLE.sub("", _LINE_END_HYPHEN.sub(_hyphen, text))


def _hyphen(mark: re.Match[str]) -> str:
    """A hyphen at a line's end stays in a code or a name, or if the page spells the word with it."""
    text = mark.string
    before = _WORD_BEFORE.findall(text[max(0, mark.start() - 30) : mark.start()])[0]
    after = _WORD_AFTER.findall(text[mark.end() : mark.end() + 30])[0]
    broken_word = before[-1:].islower() and after[:1].islower() and f"{before}-{after}" not in text
    return "" if broken_word else "-"


def _joined_cjk(text: str) -> str:
    """These scripts have no spaces, so a break between two characters may fall inside a word."""
    text = _VERTICAL.sub(lambda column: column[0].replace("\n", ""), text)
    lines = _SPACED_CJK.sub(lambda spaced: spaced[0].replace(" ", ""), text).split("\n")
    full = max(_FULL_CJK_LINE, 0.8 * sorted(map(len, lines))[len(lines) * 3 // 4])
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        runs_on = len(line) >= full and line[-1].isalpha() and _ANY_CJK.match(line[-1])
        pieces.append(line if runs_on and _ANY_CJK.match(following) else line + "\n")
    return "".join(pieces).rstrip()


@cache
def squeezed_character(character: str) -> str:
    return _UNRELIABLE.sub("", unicodedata.normalize("NFKD", character))


def squeezed(text: str) -> str:
    """The same for a text before and after cleaning."""
    return "".join(map(squeezed_character, text))
