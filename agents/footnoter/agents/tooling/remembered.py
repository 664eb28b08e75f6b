"""Takes a value that a request leaves out from what the person said before."""

import re
from collections.abc import Sequence

from footnoter.agents.tooling.dates import without_dates
from footnoter.agents.tooling.literals import PLACE_PARAMETERS
from footnoter.agents.tooling.wording import name_words
from footnoter.core.arguments import parameters_of, required_of
from footnoter.core.memory import HOME, NAME, ORIGIN, Remembered
from footnoter.core.model import JsonObject
from footnoter.core.tools import Tool
from footnoter.core.words import fold, terms

_NAMES_AN_ORIGIN = re.compile(
    r"\b(?:from|out of|leaving|departing) (?!on\b|at\b|home\b|my\b|to\b)[^\W\d]", re.I
)
_NAMES_A_PLACE = re.compile(r"\b(?:in|at|for) [A-Z]")
_ONESELF = terms("passenger traveller traveler customer")


def remembered_arguments(
    tool: Tool, given: JsonObject, request: str, facts: Sequence[Remembered]
) -> JsonObject:
    """For required text only. A value that the request gives, even one that was not understood, is not replaced."""
    values = {fact.subject: fact.value for fact in facts if fact.subject and fact.value}
    taken = {fold(str(value)) for value in given.values()}
    found = {}
    for name in required_of(tool) if values else ():
        schema = parameters_of(tool).get(name, {})
        if name in given or schema.get("type") != "string" or {"enum", "format"} & set(schema):
            continue
        value = next((values[s] for s in _subjects(name, tool, without_dates(request)) if s in values), "")
        if value and fold(value) not in taken:
            found[name] = value
    return found


def _subjects(parameter: str, tool: Tool, request: str) -> list[str]:
    named = terms(" ".join(name_words(parameter)))
    if named & terms("origin departure"):
        return [] if _NAMES_AN_ORIGIN.search(request) or named & terms("date time") else [ORIGIN, HOME]
    if named <= terms(" ".join(PLACE_PARAMETERS)) and {"weather", "air"} & set(name_words(tool.name)):
        return [] if _NAMES_A_PLACE.search(request) else [HOME]
    if named & _ONESELF and named <= _ONESELF | {NAME}:
        return [NAME]
    # "My account number is…" fills `account_number`. A bare `name` or `email` is as likely someone else's.
    return [" ".join(sorted(named))] if len(named) > 1 else []
