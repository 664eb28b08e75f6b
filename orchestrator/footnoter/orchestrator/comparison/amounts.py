"""Reads numbers out of text with all that qualifies them: unit, limit, range or tolerance."""

import re
from dataclasses import dataclass, replace
from math import inf, isclose
from typing import Literal

from footnoter.orchestrator.comparison.units import CURRENCY, UNIT, any_of, convert, kind_of, unit_named

# "unread" is a limit whose direction code can't tell, such as "better than" or "not within".
Shape = Literal["exact", "least", "most", "range", "tolerance", "unread"]

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_SPELT = {word: n for n, word in enumerate(_ONES)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_SPELT |= {f"{ten}{gap}{_ONES[n]}": _SPELT[ten] + n for ten in _TENS for n in range(1, 10) for gap in "- "}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
_FRACTION = r"(?:\d{1,3} )?[1-7]/(?:2|4|8|16)(?![\d.])"
_DIGITS = (
    rf"{_FRACTION}|\d{{1,3}}(?:\.\d{{3}}){{1,5}},\d{{1,2}}(?!\d)|\d{{1,3}}(?:\.\d{{3}}){{2,5}}"
    r"|[1-9]\d{0,2}(?:[,\u00a0\u202f\u2009']\d{3}){1,5}(?:\.\d{1,9})?(?!\d)|[1-9]\d?(?: \d{3}){1,5}(?![\d.,])"
    r"|\d{1,15}(?:[.,]\d{1,9})?|\.\d{1,9}"
)
_NUMBER = re.compile(
    rf"""(?:(?<![A-Za-z])(?P<currency>{CURRENCY})\ ?|(?<![\w.])|(?<=\dx))
    (?P<sign>(?<![\w)%°])(?<!\d\ )[-−–](?=\d)|\+(?=\d)|minus\ )?
    (?:(?P<digits>(?-x:{_DIGITS}))|(?P<spelt>(?i:{any_of(_SPELT)}))\b(?!\ of\b)(?:\ \(\d+\))?)
    (?:\ ?(?P<scale>hundred|thousand|million|billion|bn|k|(?(currency)[KmM]|(?!)))\b)?
    (?P<plus>\+(?![\d/]|\ \d))?
    (?:[\ \u00a0\u202f-]?(?P<unit>{UNIT})|(?=x\d)|(?!\w))""",
    re.VERBOSE,
)
_MORE = (
    "more|greater|higher|larger|bigger|longer|heavier|wider|taller|deeper|thicker|steeper|louder|older|later"
)
_LESS = (
    "less|fewer|lower|smaller|shorter|lighter|narrower|thinner|quieter|younger|earlier|sooner|closer|colder"
)
_JUST_BEFORE = re.compile(
    rf"""(?:(?P<least>\bat\ least|≥|>=|=>|\b(?:{_MORE})\ than\ or\ equal\ to|\bequal\ to\ or\ (?:{_MORE})\ than
        |\bat\ or\ above|\bmin(?:imum|\.)?(?:\ of)?|\bdown\ to|\bfrom)
    |(?P<most>\bat\ most|≤|<=|=<|\b(?:{_LESS})\ than\ or\ equal\ to|\bequal\ to\ or\ (?:{_LESS})\ than
        |\bat\ or\ below|\bmax(?:imum|\.)?(?:\ of)?|\bup\ to|\bwithin|\b(?:at\ least\ )?(?:once\ )?every
        |\b(?:limited|capped|restricted)\ (?:to|at)|±|\+/-)
    |(?P<above>>|\b(?:{_MORE}|hotter|warmer)\ than|\babove|\bover|\bbeyond|\bexceed\w*|\bin\ excess\ of)
    |(?P<below><|\b(?:{_LESS}|cooler)\ than|\bbelow|\bunder)
    |(?P<unread>\b\w+\ than|\boutside))
    (?:\ an?(?:\ \w+){{1,2}}\ of|\ the\ (?:first|next|last))?[\ :]*$""",
    re.VERBOSE | re.IGNORECASE,
)
_EARLIER = re.compile(
    r"\b(?:(?P<least>min|minimum|at least)|(?P<most>max|maximum|limit|cap))\b", re.IGNORECASE
)
_JUST_AFTER = re.compile(
    rf"""[\ ,]*\(?(?:(?P<least>(?:or|and)\ (?:{_MORE}|above|over|up)|(?:as\ a\ |at\ )?min(?:imum)?|at\ least)
    |(?P<most>(?:or|and)\ (?:{_LESS}|below|under)|(?:as\ a\ |at\ )?max(?:imum)?|at\ (?:most|the\ latest))
    |(?P<unread>or\ (?:better|faster|worse|slower)))\b(?!\.?\ (?:than|to|of|\d))\)?""",
    re.VERBOSE | re.IGNORECASE,
)
_ROUGHLY = re.compile(r"(?:\b(?:about|around|approx\w*\.?|roughly|nearly|almost|circa|ca\.)|[~≈]) ?$", re.I)
# The figure is then a difference or a part, not the whole value.
_NOT_THE_WHOLE = re.compile(
    r",? \(?(?:plus|\+[ \d]|off\b|excl\b|ex\b|before tax|extra\b|(?:\w+er|more|less) than\b"
    r"|(?:more|less|lighter|heavier)\.?$|(?:above|over) (?:inflation|CPI|RPI|(?:the )?base rate))"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|nor|neither|cannot|none|prohibited|forbidden)\b|n['’]t\b", re.IGNORECASE
)
_FORBIDDEN = re.compile(r"\b(?:is|are) (?:prohibited|forbidden|banned|not (?:permitted|allowed|accept\w+))")
_NEW_CLAUSE = re.compile(r".*(?:;|\bbut\b|, and\b)", re.DOTALL)


@dataclass(frozen=True)
class Amount:
    low: float
    high: float
    unit: str
    start: int
    end: int
    shape: Shape = "exact"
    # Whether the limit itself is left out, as in "less than".
    strict: bool = False
    rough: bool = False
    # Whether "maximum" or "minimum" was part of the property's name, as in "Maximum load: 150 kg".
    rating: bool = False
    # What it would be multiplied by if its point or comma were read the other way, as in "2.200".
    misreading: float = 1.0
    # How it follows the amount before: as in "50/60 Hz" or as in "30 x 20 cm".
    joined: Literal["or", "by"] | None = None

    @property
    def kind(self) -> str:
        return kind_of(self.unit)


def amounts_in(text: str) -> list[Amount]:
    """Blank out codes and dates first, or their digits are read too."""
    plain: list[Amount] = []
    for match in _NUMBER.finditer(text):
        amount = _amount(match)
        merged = _merged(plain[-1], amount, text) if plain else None
        if merged:
            plain[-1] = merged
        else:
            plain.append(replace(amount, joined=_link(text[plain[-1].end : amount.start]) if plain else None))
    for index in range(len(plain) - 1, 0, -1):
        if plain[index].joined and not plain[index - 1].unit:
            plain[index - 1] = replace(plain[index - 1], unit=plain[index].unit)
    found: list[Amount] = []
    negated = False
    for amount in plain:
        start = found[-1].end if found else 0
        before = _NEW_CLAUSE.sub(lambda clause: " " * len(clause[0]), text[start : amount.start])
        # In "not less than 2 m or more than 3 m", one "not" serves both.
        negated = bool(_NEGATION.search(before)) or (negated and before.lstrip().startswith("or "))
        bounded = _bounded(amount, before, text[amount.end :], negated)
        if found and (both := _between(found[-1], bounded, text)):
            found[-1] = both
        elif not (found and text[start : amount.start].strip() == "(" and _repeats(found[-1], amount)):
            found.append(bounded)
    return found


def _repeats(first: Amount, second: Amount) -> bool:
    """As "(2.2 lb)" does after "1 kg"."""
    value = convert(second.low, second.unit, first.unit) if first.kind == second.kind else None
    return value is not None and any(isclose(value, end, rel_tol=0.05) for end in (first.low, first.high))


def _amount(match: re.Match[str]) -> Amount:
    digits = match["digits"] or ""
    value = float(_SPELT[match["spelt"].lower()]) if match["spelt"] else _value(digits)
    value *= _SCALES.get((match["scale"] or "").lower(), 1) * (-1 if match["sign"] not in (None, "+") else 1)
    written = match["currency"] or match["unit"]
    misreading = (
        {".": 1000.0, ",": 0.001}[digits[-4]] if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else 1
    )
    amount = Amount(
        value, value, unit_named(written) if written else "", *match.span(), misreading=misreading
    )
    return replace(amount, high=inf, shape="least") if match["plus"] else amount


def _value(digits: str) -> float:
    if "/" in digits:
        *whole, above, below = map(float, re.split("[ /]", digits))
        return sum(whole) + above / below
    if re.search(r",(?:\d{1,2}|\d{4,})$|^(?:0|\d{4,}),|\..*\.", digits):
        digits = digits.replace(".", "").replace(",", ".")
    return float(re.sub(r"[^\d.]", "", digits))


def _link(gap: str) -> Literal["or", "by"] | None:
    return "or" if gap.strip(" ,") in ("/", "or") else "by" if gap.strip() in ("x", "×", "by") else None


def _merged(first: Amount, second: Amount, text: str) -> Amount | None:
    """A range, a tolerance, or a sum such as "1 h 30 min"."""
    gap = text[first.end : second.start].strip()
    unit = first.unit or second.unit
    if first.shape != "exact" or second.shape != "exact":
        return None
    if gap.lstrip("( ") in ("±", "+/-", "+-", "plus or minus"):
        if second.unit == "percent" and first.unit not in ("", "percent"):
            spread: float | None = abs(first.low) * second.low / 100
        else:
            spread = convert(second.low, second.unit or unit, unit)
        if spread is not None:
            return Amount(first.low - spread, first.low + spread, unit, first.start, second.end, "tolerance")
    if kind_of(unit) != kind_of(second.unit or unit):
        return None
    if (value := convert(second.low, second.unit or unit, unit)) is None:
        return None
    is_between = gap == "and" and text[: first.start].rstrip().lower().endswith("between")
    if is_between or gap in ("-", "–", "—", "to", "up to", "through", "~", "...", "…"):
        low, high = sorted((first.low, value))
        return Amount(low, high, unit, first.start, second.end, "range")
    if gap in ("", "and") and first.unit and second.unit not in ("", first.unit) and 0 < value < 1:
        return replace(first, low=first.low + value, high=first.low + value, end=second.end)
    return None


def _bounded(amount: Amount, before: str, after: str, negated: bool) -> Amount:
    if rough := _ROUGHLY.search(before):
        amount = replace(amount, rough=True, start=amount.start - len(rough[0]))
        before = before[: rough.start()]
    if _NOT_THE_WHOLE.match(after) and not _JUST_BEFORE.search(before[-60:]):
        return replace(amount, shape="unread")
    if amount.unit == "inch" and before.strip() in ("'", "′", "’"):
        # The inches of 6'8" are not the whole length.
        return replace(amount, shape="unread")
    if amount.shape != "exact":
        return replace(amount, shape="unread") if negated or before.endswith("outside ") else amount
    if near := _JUST_BEFORE.search(before[-60:]):
        word, amount = near.lastgroup, replace(amount, start=amount.start - len(near[0]))
    elif near := _JUST_AFTER.match(after):
        word, amount = near.lastgroup, replace(amount, end=amount.end + near.end())
    elif earlier := list(_EARLIER.finditer(before)):
        word, amount = earlier[-1].lastgroup, replace(amount, rating=True)
    else:
        word = None
    if word in ("above", "below"):
        flipped = negated or bool(_FORBIDDEN.search(after))
        word, amount = (
            "least" if (word == "above") != flipped else "most",
            replace(amount, strict=not flipped),
        )
    elif negated:
        word = "unread"
    if word == "least":
        return replace(amount, high=inf, shape="least")
    if word == "most":
        return replace(amount, low=-inf, shape="most")
    return replace(amount, shape="unread") if word else amount


def _between(first: Amount, second: Amount, text: str) -> Amount | None:
    """ "At least 150 mm and not more than 190 mm" is one range."""
    gap = text[first.end : second.start]
    if {first.shape, second.shape} != {"least", "most"} or first.strict or second.strict:
        return None
    if not re.fullmatch(r"(?:[ ,]|\b(?:and|but|or|nor|not?|an?|must|shall|be)\b)*", gap):
        return None
    unit = first.unit or second.unit
    low, high = (convert(value, second.unit or unit, unit) for value in (second.low, second.high))
    if low is None or high is None or max(low, first.low) > min(high, first.high):
        return None
    return Amount(max(low, first.low), min(high, first.high), unit, first.start, second.end, "range")
