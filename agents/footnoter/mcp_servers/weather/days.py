"""Picks the days that a person means out of those that a forecast covers."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from footnoter.core.errors import FootnoterError
from footnoter.core.quantities import SMALL_NUMBERS
from footnoter.mcp_servers.bundled import literal

_SATURDAY = 5
_DIGITS = {SMALL_NUMBERS[number]: str(number) for number in range(1, 11)}
_CLOCK_TIME = re.compile(r"(?:\bat )?\b\d\d?(?:(?:[:.]\d\d)? ?[ap]\.?m\b\.?|:\d\d\b)")


def days_meant(wording: str, covered: Sequence[date]) -> list[date]:
    """`covered` starts at the place's own today, which may not be ours."""
    said = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", "", _CLOCK_TIME.sub("", wording.lower()))
    said = " ".join(_DIGITS.get(word, word) for word in said.split())
    if days := [day for day in _asked(said, covered) if day in covered]:
        return days
    raise FootnoterError(
        "day_not_covered",
        f"There is no forecast for {literal(wording)}. Ask for today, tomorrow, a weekday, "
        f"or a date from {covered[0]} to {covered[-1]}.",
    )


def _asked(said: str, covered: Sequence[date]) -> Sequence[date]:
    today, words = covered[0], set(said.split())
    if words & {"last", "past", "ago", "yesterday"}:
        return []
    if ahead := re.fullmatch(r"in (?:(\d\d?)|a) (day|week)s?", said):
        return [today + timedelta(int(ahead[1] or 1) * (7 if ahead[2] == "week" else 1))]
    if span := re.search(r"\b(\d\d?)[ -]days?\b", said):
        return covered[: int(span[1])]
    if any(map(str.isdigit, said)):
        return [day for day in covered if _is_named(day, said)]
    if "tomorrow" in words:
        return [today + timedelta(2 if "after" in words else 1)]
    later = covered[7 - today.weekday() :] if "next" in words else covered
    if "weekend" in words:
        return [day for day in later[: 7 - later[0].weekday()] if day.weekday() >= _SATURDAY] if later else []
    if named := [
        day for day in covered["next" in words :][:7] if {f"{day:%A}".lower(), f"{day:%a}".lower()} & words
    ]:
        return named
    if "week" in words:
        return later[:7]
    is_today = not said or re.search(
        r"\b(?:to(?:day|night)|now|current|moment|this (?:morn|aftern|even))", said
    )
    return [today] if is_today else []


def _is_named(day: date, said: str) -> bool:
    if said.startswith(day.isoformat()):
        return True
    numbers = {int(number) for number in re.findall(r"\d{1,4}", said)}
    return f"{day:%b}".lower() in said and numbers - {day.year} == {day.day}
