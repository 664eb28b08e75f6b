"""Finds the dates that a text gives, so that a model need not convert or invent one."""

import re
from datetime import date, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = (
    r"jan(?:uary)?|feb(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
YEAR_OR_MONTH = re.compile(rf"(?i)\b(?:(?:{_MONTH}) )?(?:19|20)\d\d\b")
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_UNTIL = r"\s?(?:-|–|to|until)\s?"
_DATE = re.compile(
    rf"""\b(?:
      (\d{{4}})[-/](\d{{1,2}})[-/](\d{{1,2}})
    | (\d{{1,2}})[/.](\d{{1,2}})[/.](\d{{4}})
    | {_DAY}(?:{_UNTIL}{_DAY})?\s(?:of\s)?({_MONTH})\b\.?(?:,?\s(\d{{4}}))?
    | ({_MONTH})\.?\s(?:the\s)?{_DAY}(?:{_UNTIL}{_DAY})?(?:,?\s(\d{{4}}))?
    | (today|tonight|(?:day\safter\s)?tomorrow|{"|".join(_WEEKDAYS)})
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_END_OF_RANGE = re.compile(
    rf"{_UNTIL}(?:{_DAY}\s)?(?P<month>{_MONTH})(?:\s{_DAY})?,?\s(?P<year>\d{{4}})", re.IGNORECASE
)


def dates_in(text: str, today: date) -> list[str]:
    """ISO dates in order. An impossible one is kept for the tool to refuse; 03/04/2027 is left out as unclear."""
    stated, relative = [], []
    for match in _DATE.finditer(text):
        found = match.groups()
        if found[0]:
            stated.append(_iso(found[0], int(found[1]), found[2], today))
        elif found[3]:
            first, second = int(found[3]), int(found[4])
            if first == second or max(first, second) > 12:
                stated.append(_iso(found[5], min(first, second), str(max(first, second)), today))
        elif found[14]:
            relative.append(_relative(found[14].lower(), today).isoformat())
        else:
            days, month, year = (
                (found[6:8], found[8], found[9]) if found[8] else (found[11:13], found[10], found[13])
            )
            number = _MONTHS.index(month[:3].lower()) + 1
            if not year and (end := _END_OF_RANGE.match(text, match.end())):
                # "28 December to 3 January 2031" starts in 2030.
                year = str(int(end["year"]) - (number > _MONTHS.index(end["month"][:3].lower()) + 1))
            stated += [_iso(year, number, day, today) for day in days if day]
    # In "Friday 5 March", the weekday only repeats the date.
    return list(dict.fromkeys(stated or relative))


def without_dates(text: str) -> str:
    return _DATE.sub(" ", text)


def _iso(year: str | None, month: int, day: str, today: date) -> str:
    """A date without a year is the next one to come."""
    chosen = int(year) if year else today.year + ((month, int(day)) < (today.month, today.day))
    return f"{chosen:04}-{month:02}-{int(day):02}"


def _relative(word: str, today: date) -> date:
    if word in _WEEKDAYS:
        return today + timedelta((_WEEKDAYS.index(word) - today.weekday() - 1) % 7 + 1)
    return today + timedelta(word.endswith("tomorrow") + word.startswith("day"))
