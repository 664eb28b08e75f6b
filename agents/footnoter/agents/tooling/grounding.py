"""Decides whether a value stands in what the person said, so that none is invented."""

import re
from datetime import date
from decimal import Decimal

from rapidfuzz import fuzz

from footnoter.agents.tooling.dates import dates_in, without_dates
from footnoter.agents.tooling.literals import EMAIL
from footnoter.agents.tooling.wording import QUOTED, VERBS, name_words
from footnoter.core.model import JsonObject
from footnoter.core.quantities import CURRENCIES, figures_in
from footnoter.core.words import STOP_WORDS, stem, terms, words

_PEOPLE = terms("guest people person rsvp attendee head kid child children adult friend pax ppl")
_DAYS = terms("night day")
_MONEY = terms("budget price cost amount spend")
_NUMBER = re.compile(
    r"(?<![\w.-])(?:[$€£¥] ?)?(?:\d[\d,]*(?:\.\d+)?|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-[a-z]+)?|a(?= (?:night|week)\b))(?![a-z]))[ -]?([^\W\d]+|€)?",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"\b(?:under|below|max|maximum|budget(?: of| is)?|up to|than|within|at most)\W*$", re.IGNORECASE
)
_ROLE_WORDS = {"origin": "from", "source": "from", "sender": "from", "destination": "to", "recipient": "to"}
_COMPOSED = terms("content body message text query prompt subject summary description expression code title")
_NAME = r"[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)?\b"


def is_composed(parameter: str) -> bool:
    """Whether the model is meant to write the value, rather than copy it."""
    return stem((name_words(parameter) or [""])[-1]) in _COMPOSED


def stands_in(value: str, text: str) -> bool:
    """Every word of the value is there, give or take a slip in spelling."""
    said = set(words(text))
    own = [word for word in words(value) if word not in STOP_WORDS] or words(value)
    return bool(own) and all(
        word in said
        or (len(word) > 3 and any(stem(word) == stem(s) or fuzz.ratio(word, s) >= 80 for s in said))
        for word in own
    )


def has_only_new_figures(value: str, text: str) -> bool:
    """One figure in common will do, since a total, a list's numbers or another notation add their own."""

    def numbers(source: str) -> set[Decimal]:
        digits = re.findall(r"[0-9]{1,20}", re.sub(r"\b\d\d?:\d\d\b", "", source))
        return {*map(Decimal, digits), *(figure.value for figure in figures_in(source)[0] if digits)}

    own = numbers(value)
    return bool(own) and own.isdisjoint(numbers(text))


def as_written(value: str, text: str) -> str:
    """Undoes a model's habit of turning "jazz trio" into `jazz_trio`."""
    spaced = value.replace("_", " ")
    return spaced if value not in text and spaced.casefold() in text.casefold() else value


def listed_choice(schema: JsonObject, text: str) -> str | None:
    """The one word of a description such as "Small, medium or large" that the text uses."""
    choices = re.split(r", | or ", str(schema.get("description", "")).lower())
    said = [choice for choice in choices if choice in words(QUOTED.sub(" ", text))]
    return said[0] if len(choices) > 2 and len(said) == 1 and schema.get("type") == "string" else None


def role_of(parameter: str) -> str | None:
    return next((_ROLE_WORDS[word] for word in name_words(parameter) if word in _ROLE_WORDS), None)


def role_in(value: str, text: str) -> str | None:
    """ "from" or "to", when the text puts one of them before the value."""
    first = (words(value) or [""])[0]
    roles = set(re.findall(rf"\b(from|to) (?:the )?{re.escape(first)}\b", " ".join(words(text))))
    return roles.pop() if len(roles) == 1 else None


def with_rest_of_list(names: list[str], text: str) -> list[str]:
    """A small model may stop half-way through "Ann, Bo, Cy and Di"."""
    rest = names and re.search(
        rf"\b{re.escape(names[-1])}((?:, {_NAME})*,? (?:and|&) {_NAME})(?! ?[A-Z])", text
    )
    found = re.findall(_NAME, without_dates(rest[1])) if rest else []
    return list(dict.fromkeys([*names, *(name for name in found if terms(name) - VERBS)]))


def emails_in(text: str) -> list[str]:
    return list(dict.fromkeys(EMAIL.findall(text)))


def numbers_for(
    parameter: str, schema: JsonObject, text: str, today: date
) -> tuple[list[float], list[float]]:
    """The numbers whose wording fits the parameter ("3 nights"), and those that say nothing of what they count."""
    named = terms(" ".join(name_words(parameter)))
    about = named | terms(str(schema.get("description", "")))
    is_money = bool(named & _MONEY)
    kind = set() if is_money else next((group for group in (_DAYS, _PEOPLE) if about & group), named)
    fitting, bare = [], []
    undated = without_dates(text)
    for match in _NUMBER.finditer(undated):
        figures, _ = figures_in(match[0])
        number = float(figures[0].value) if figures else 1.0
        counted = stem((match[1] or "").lower())
        before = undated[max(0, match.start() - 40) : match.start()]
        if match[0].lower().startswith("a") and not re.search(r"\bfor $", before):
            continue
        if counted in kind or (kind == _DAYS and counted[:1] == "n" and fuzz.ratio(counted, "night") > 65):
            fitting.append(number)
        elif counted == "week" and kind == _DAYS:
            fitting.append(7 * number)
        elif (figures and figures[0].unit in CURRENCIES) or (
            _LIMIT.search(before) and counted not in _PEOPLE
        ):
            fitting += [number] * is_money
        elif figures and not figures[0].unit and counted not in _DAYS | _PEOPLE | {"star"}:
            bare.append(number)
    if kind == _DAYS and not fitting:
        fitting = _span_in_days(dates_in(text, today))
    return list(dict.fromkeys(fitting)), list(dict.fromkeys(bare))


def _span_in_days(dates: list[str]) -> list[float]:
    try:
        days = (date.fromisoformat(dates[1]) - date.fromisoformat(dates[0])).days
    except (IndexError, ValueError):
        return []
    return [days] if days > 0 else []
