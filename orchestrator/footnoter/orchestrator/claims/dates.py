"""Finds dates, however they are written."""

import re
from collections.abc import Iterator

# Year, month and day, with 0 for a part that is not given.
Date = tuple[int, int, int]

_MONTH_NAMES = (
    "january jan gennaio januar janvier enero", "february feb febbraio februar février febrero",
    "march mar marzo märz mars", "april apr aprile avril abril", "may maggio mai mayo",
    "june jun giugno juni juin junio", "july jul luglio juli juillet julio", "august aug agosto août",
    "september sept sep settembre septembre septiembre", "october oct ottobre oktober octobre octubre",
    "november nov novembre noviembre", "december dec dicembre dezember décembre diciembre",
)  # fmt: skip
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WORD = re.compile(r"[^\W\d]{3,10}")
_DAY = r"(?<![\d.,$€£])([0-3]?\d)(?:st|nd|rd|th)?"
_DAY_BEFORE = re.compile(rf"{_DAY}(?:\.? | of | de |-)$")
_DAY_AFTER = re.compile(rf"\.? (?:the )?{_DAY}(?![\w%]|[.,:]\d)")
_YEAR_AFTER = re.compile(r"\.?(?:,? | of | de |-)((?:1[5-9]|2[01])\d\d)(?!\d)")
_NUMERIC = re.compile(
    r"(?<![\d./-])(?:(\d{4})(?:[-/]|年)(\d\d?)(?:[-/]|月)(\d\d?)日?|(\d\d?)([./-])(\d\d?)\5(\d{4})|(\d{4})年(\d\d?)月)(?!\d)"
)


def date_spans(text: str) -> Iterator[tuple[int, int, tuple[Date, ...]]]:
    """Each date with its readings: 04/05/2024 has two. In no order."""
    for match in _NUMERIC.finditer(text):
        if match[7]:
            year, first, second = int(match[7]), int(match[4]), int(match[6])
            readings = [(year, second, first), *[(year, first, second)] * (match[5] != ".")]
        else:
            readings = [(int(match[1] or match[8]), int(match[2] or match[9]), int(match[3] or 0))]
        if valid := tuple(date for date in readings if 0 < date[1] <= 12 and date[2] <= 31):
            yield *match.span(), valid
    for match in _WORD.finditer(text):
        if not (month := MONTHS.get(match[0].lower())) or match[0] in ("may", "march", "mar"):
            continue
        start, end = match.span()
        day = _DAY_AFTER.match(text, end) or _DAY_BEFORE.search(text, max(0, start - 8), start)
        if day:
            start, end = min(start, day.start()), max(end, day.end())
        written_year = _YEAR_AFTER.match(text, end)
        if day or written_year or (start and match[0][0].isupper() and len(match[0]) > 2 + (month != 5)):
            yield (
                start,
                written_year.end() if written_year else end,
                ((int(written_year[1]) if written_year else 0, month, int(day[1]) if day else 0),),
            )


def within(claimed: tuple[Date, ...], stated: tuple[Date, ...]) -> bool:
    """Whether the claim says no more than is stated. A year that is not stated is looked for elsewhere."""
    return any(
        one[1] == other[1] and one[2] in (0, other[2]) and (one[0] == other[0] or 0 in (one[0], other[0]))
        for one in claimed
        for other in stated
    )
