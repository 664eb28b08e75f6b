"""Reads figures, with their scale and unit, out of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from footnoter.core.units import MONEY, unit_named

SCALES = {
    "thousand": 10**3, "million": 10**6, "mn": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12,
    "milioni": 10**6, "millionen": 10**6, "millions": 10**6, "millones": 10**6, "mio": 10**6,
    "miliardi": 10**9, "milliarden": 10**9, "milliards": 10**9, "mrd": 10**9,
    "万": 10**4, "百万": 10**6, "億": 10**8, "亿": 10**8,
}  # fmt: skip
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
CURRENCY_SIGNS = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
CURRENCIES = MONEY
SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
SMALL_NUMBERS += [f"{start}teen" for start in ("thir", "four", "fif", "six", "seven", "eigh", "nine")]
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_SPELT = {word: n for n, word in enumerate(SMALL_NUMBERS)} | {w: 20 + 10 * n for n, w in enumerate(_TENS)}
_UNDER_100 = (
    rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(SMALL_NUMBERS[1:10])}))?|{'|'.join(SMALL_NUMBERS)})\b"
)
_UNDER_1000 = rf"(?:(?:{_UNDER_100}\ )?hundred\b(?:\ (?:and\ )?{_UNDER_100})?|{_UNDER_100})"

_NUMBER = re.compile(
    rf"""(?P<digits>\d{{1,3}}(?:[,'’\u00a0\u202f\u2009]\d{{3}}){{1,8}}
            (?:\.\d{{1,12}}|,\d{{1,2}}(?![\d,]))?(?!\d)
        |\d{{1,2}}(?:,\d\d){{1,8}},\d{{3}}(?:\.\d{{1,12}})?(?!\d)  # lakhs and crores
        |\d{{1,3}}(?:(?:\.\d{{3}}){{2,8}}(?:,\d{{1,2}})?|\.\d{{3}},\d{{1,2}})(?!\.?\d)
        |\d{{1,24}}(?:\.\d{{1,12}}|,\d{{1,2}}(?![\d,]))?(?:[eE][-−]\d\d?\b)?
        |(?<![\w.])\.\d{{1,12}})(?:(?:st|nd|rd|th)\b)?
    |\b(?=[zotfsenhdZOTFSENHD][enwhoiluaENWHOILUA])
    (?i:(?:half\ an?|{_UNDER_100}\ and\ a\ half|(?:{_UNDER_100}\ )?dozen)\b
        |{_UNDER_1000}(?:\ thousand\ (?:and\ )?{_UNDER_1000})?)""",
    re.VERBOSE,
)
_PREFIX = re.compile(
    rf"(?:(?P<sign>(?<![\w)%°])[-−])?(?P<currency>[$€£¥₹]|\b(?:{'|'.join(sorted(MONEY))})) ?\(?)?"
    r"(?P<minus>(?<![\w)%°])(?<!\d )[-−]|(?<![\w)%°] )(?<![\w)%°])–|\b(?<!or )(?:minus|negative) )?$"
)
_SCALE = re.compile(rf"\)? ?((?i:{'|'.join(sorted(SCALES, key=len, reverse=True))})|[kKmMbB])(?![a-zA-Z])")
_LETTER = "a-zA-Zà-ÿµμΩ°º"
_UNIT = re.compile(
    rf"\)?[ -]?(?:([%€]|[{_LETTER}]{{1,14}}[23²³]?(?![{_LETTER}]))([ /·-][{_LETTER}]{{1,14}})?([ ][a-z]{{1,8}}\b)?"
    r"|([\u3040-\u30ff\u3400-\u9fff]{1,4}))"
)
_COUNTS_ONE = ("has ", "have ", "only ")
_LONGEST_PREFIX = 12


@dataclass(frozen=True)
class Figure:
    number: Decimal
    scale: int = 1
    unit: str | None = None

    @property
    def value(self) -> Decimal:
        return self.number * self.scale

    @property
    def is_year(self) -> bool:
        return self.unit is None and self.scale == 1 and 1900 <= self.number <= 2100 and self.number % 1 == 0


def figures_in(text: str) -> tuple[list[Figure], str]:
    """The figures, and the text without them."""
    figures, rest, position = [], [], 0
    for start, end, figure in figure_spans(text):
        figures.append(figure)
        rest.append(text[position:start])
        position = end
    return figures, " ".join([*rest, text[position:]])


def figure_spans(text: str) -> Iterator[tuple[int, int, Figure]]:
    """Each figure, with where it starts and ends."""
    position = 0
    while match := _NUMBER.search(text, position):
        start, end = match.span()
        prefix = _PREFIX.search(text, max(position, start - _LONGEST_PREFIX), start)
        assert prefix is not None
        currency = CURRENCY_SIGNS.get(prefix["currency"], prefix["currency"])
        scale = 1
        if scaled := _SCALE.match(text, end):
            scale = SCALES.get(scaled[1].lower(), 1)
            # Without a currency, "5m" is a length.
            if currency or (scaled[0] in "kKMB" and match["digits"]):
                scale = _MONEY_SCALES.get(scaled[1].lower(), scale)
            end = scaled.end() if scale > 1 else end
        unit, position = unit_at(text, end)
        if currency and unit not in MONEY:
            position = end
        # "One" is mostly a pronoun.
        if (
            match[0].lower() == "one"
            and not (unit or scale > 1)
            and (not text.endswith(_COUNTS_ONE, 0, start) or text.startswith(" of", end))
        ):
            continue
        number = _written(match["digits"]) if match["digits"] else _spelt(match[0].lower())
        is_negative = prefix["minus"] or prefix["sign"]
        yield prefix.start(), position, Figure(-number if is_negative else number, scale, currency or unit)


def unit_at(text: str, position: int) -> tuple[str | None, int]:
    """The unit with the longest name that stands at `position`, and where it ends."""
    if match := _UNIT.match(text, position):
        start = match.start(4 if match[4] else 1)
        ends = range(match.end(), start, -1) if match[4] else (match.end(3), match.end(2), match.end(1))
        for end in ends:
            if end > 0 and (unit := unit_named(text[start:end])):
                return unit, end
    return None, position


def _written(digits: str) -> Decimal:
    digits = re.sub(r"['’\s]", "", digits).replace("−", "-")
    # One or two digits after a comma can only be decimals, and so can any after "0,".
    if digits.count(".") > 1 or re.search(r",\d{1,2}$|^0,\d+$", digits):
        whole, comma, decimals = digits.rpartition(",")
        return Decimal(f"{re.sub('[.,]', '', whole)}.{decimals}" if comma else digits.replace(".", ""))
    return Decimal(digits.replace(",", ""))


def _spelt(written: str) -> Decimal:
    thousands = number = Decimal(0)
    for word in re.split("[- ]", written):
        if word == "thousand":
            thousands, number = number * 1000, Decimal(0)
        elif word in ("hundred", "dozen"):
            number = (number or Decimal(1)) * (100 if word == "hundred" else 12)
        else:
            number += Decimal("0.5") if word == "half" else _SPELT.get(word, 0)
    return thousands + number
