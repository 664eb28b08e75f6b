"""Finds the further calls that a list asks for, as in "the weather in Oslo and Madrid"."""

import re

from footnoter.agents.tooling.literals import DAY, LANGUAGE, PLACE_PARAMETERS
from footnoter.agents.tooling.wording import QUOTED
from footnoter.core.clauses import PROPER_NAME
from footnoter.core.model import JsonObject
from footnoter.core.payloads import without_payload

_AND = r"(?:,? and|,) (?:(?:in|into|to|for) )?"
_NEXT_PLACE = re.compile(
    rf"{_AND}({PROPER_NAME})(?=[,.;:?!]|$| (?:and|on|for|in|this|next|right|now|to(?:day|morrow|night))\b)"
)
_NEXT_LANGUAGE = re.compile(rf"{_AND}(\w+)")


def further_arguments(request: str, arguments: JsonObject) -> list[JsonObject]:
    """`arguments` again, for each place or language that is listed after the one that they hold."""
    name = next((name for name in (*PLACE_PARAMETERS, "language") if name in arguments), None)
    if name is None:
        return []
    asking = DAY.sub("today", QUOTED.sub(" ", without_payload(request)))
    first = re.search(rf"(?i)\b{re.escape(str(arguments[name]))}\b", asking)
    pattern, values = _NEXT_LANGUAGE if name == "language" else _NEXT_PLACE, []
    item = first and pattern.match(asking, first.end())
    while item and (name != "language" or LANGUAGE.fullmatch(item[1])):
        values.append(item[1].title() if name == "language" else item[1])
        last, item = item, pattern.match(asking, item.end())
        if name != "language" and item and " and " in last[0] and " and " not in item[0]:
            # What follows the last item's comma is its region.
            values[-1] += f", {item[1]}"
            break
    return [arguments | {name: value} for value in values]
