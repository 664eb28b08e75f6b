"""Turns the characters that PDFium reports into the text that is stored."""

import re
import unicodedata
from functools import cache

# PDFium's marks for a hyphen at a line's end. It reports no line break after one.
HYPHEN_MARKS = "\ufffe\x02"
CJK = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff60"

_LINE_END_HYPHEN = re.compile(f"[{HYPHEN_MARKS}]")
_COMPOUND = re.compile(r"[\w-]*")
# English words that keep their hyphen far more often than a typesetter breaks there.
_FIRST_HALF = re.compile(r"(?i)self|well|cross|third|non|year|ill|half")
_SECOND_HALF = re.compile(
    r"based|term|related|owned|party|specific|driven|looking|level|scale|year|month|free|average|tuned|tuning"
    r"|bearing|lived|quality|income|tax|denominated|oriented|known|grade|shot"
)
_LINKS = ("for", "of", "to", "the", "and", "by", "on", "in", "over")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff\uffff]"
)
# Glyphs that stand for other characters: radicals, ligatures, and vertical and Arabic letter forms.
_GLYPH_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]")
# Anything but Latin letters and common punctuation. One search for these spares most pages three.
_UNCLEAN = re.compile("[^\n -~\xa1-\xac\xae-\u024f\u2010-\u2027]")
_SOFT_BREAK = re.compile(r"\xad *\n")
_ANY_CJK = re.compile(f"[{CJK}]")
_VERTICAL = re.compile(f"(?m)^(?:[{CJK}]\n){{3,}}[{CJK}]$")
_SPACED_CJK = re.compile(f"(?<!\\S)(?:[{CJK}] ){{3,}}[{CJK}](?!\\S)")
_FULL_CJK_LINE = 16
# What cleaning a page's text may add, drop or change.
_UNRELIABLE = re.compile(
    "[\\s\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff\ufffe\uffff\U00010000-\U0010ffff-]+"
)


def clean(text: str, page: str = "") -> str:
    """`page` is the whole page's text, if `text` is only part of it."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")
    text = clean_line(_SOFT_BREAK.sub("", text) if "\xad" in text else text, page)
    text = "\n".join(map(str.strip, text.split("\n"))).strip()
    return _joined_cjk(text) if not text.isascii() and _ANY_CJK.search(text) else text


def clean_line(text: str, page: str = "") -> str:
    """Keeps tabs, even at the ends, where they stand for empty cells."""
    text = text.replace("\xa0", " ")
    if not _UNCLEAN.search(text):
        return text
    text = _GLYPH_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text.replace("\x00", ""))
    spellings = (page or text).lower()
    return _INVISIBLE.sub("", _LINE_END_HYPHEN.sub(lambda mark: _hyphen(mark, spellings), text))


def _hyphen(mark: re.Match[str], spellings: str) -> str:
    """A hyphen at a line's end stays in a code, a name or a compound. The page's own spelling decides first."""
    text = mark.string
    before = _COMPOUND.findall(text[max(0, mark.start() - 30) : mark.start()][::-1])[0][::-1]
    after = _COMPOUND.findall(text[mark.end() : mark.end() + 30])[0]
    first, second = before.rpartition("-")[2], after.partition("-")[0]
    if not (first[-1:].isalpha() and second[:1].isalpha()) or f"{first}-{second}".lower() in spellings:
        return "-"
    if f"{first}{second}".lower() in spellings and len(second) > 1:
        return ""
    linked = ("-" in before and first in _LINKS) or ("-" in after and second in _LINKS)
    compound = linked or _FIRST_HALF.fullmatch(first) or (len(first) > 2 and _SECOND_HALF.fullmatch(second))
    return "" if first[-1].islower() and second[0].islower() and not compound else "-"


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
