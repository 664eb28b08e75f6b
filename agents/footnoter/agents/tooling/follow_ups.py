"""Spells out a follow-up such as "and in Vienna?", by putting its one new value into the request before it."""

import re

from footnoter.agents.tooling.literals import DAY, LANGUAGE, OPERATION, PLACE_PARAMETERS, formulas_in
from footnoter.core.arguments import parameters_of
from footnoter.core.clauses import PROPER_NAME
from footnoter.core.model import JsonObject
from footnoter.core.tools import Tool

_LONGEST = 80
_LEAD = re.compile(
    r"(?i)(?:(?:ok|okay|thanks)\W+)?((?:(?:and|now|then|also|(?:what|how) about|(?:the )?same)\b[ ,.]*)*)"
)
_NAMED = re.compile(rf"(?:(in|for|at|to|from) )?({PROPER_NAME}(?:, {PROPER_NAME})?)")
_WHICH_ONES = re.compile(r"(?i)(?:show (?:me )?)?the (\w+) ones|which (?:ones )?are (\w+)")
_IT = re.compile(r"(?i)\b(?:it|that)\b")


def spelt_out(message: str, earlier: str, tool: Tool, arguments: JsonObject) -> str | None:
    """`earlier` had `tool` called with `arguments`. None unless the whole message is understood."""
    lead = _LEAD.match(message := message.strip())
    if lead is None or len(message) > _LONGEST:
        return None
    new = message[lead.end() :].rstrip("?.! ")
    if OPERATION.search(new) and _IT.search(new):
        formulas = formulas_in(earlier)
        return _IT.sub(lambda _: formulas[0], new, count=1) if len(formulas) == 1 else None
    if language := LANGUAGE.fullmatch(new):
        return _with_value(earlier, str(arguments.get("language", "")), language[2])
    if ones := _WHICH_ONES.fullmatch(new):
        return _with_choice(earlier, (ones[1] or ones[2]).lower(), tool, arguments)
    if not lead[1]:
        return None
    rest = new
    if day := DAY.search(new):
        if "day" not in parameters_of(tool):
            return None
        earlier = _with_value(earlier, str(arguments.get("day", "")), day[0]) or _ending_in(earlier, day[0])
        rest = re.sub(r"(?i)(?:^| )(?:on|for)$", "", f"{new[: day.start()]}{new[day.end() :]}".strip())
    return _with_name(earlier, rest, arguments) if rest else earlier if day else None


def _with_choice(earlier: str, choice: str, tool: Tool, arguments: JsonObject) -> str | None:
    names = [name for name, schema in parameters_of(tool).items() if choice in schema.get("enum", ())]
    return _with_value(earlier, str(arguments.get(names[0], "")), choice) if len(names) == 1 else None


def _with_name(earlier: str, new: str, arguments: JsonObject) -> str | None:
    if not (named := _NAMED.fullmatch(new)):
        return None
    word, name = named.groups()
    places = [str(arguments[parameter]) for parameter in PLACE_PARAMETERS if parameter in arguments]
    if len(places) == 1 and word not in ("to", "from"):
        # Memory may have given the place, which is then not in the request.
        return _with_value(earlier, places[0], name) or _ending_in(earlier, f"in {name}")
    names = [value for value in arguments.values() if isinstance(value, str) and _NAMED.fullmatch(value)]
    after_the_word = [value for value in names if word and f"{word} {value}" in earlier]
    return _with_value(earlier, after_the_word[0], name) if len(after_the_word) == 1 else None


def _with_value(request: str, old: str, new: str) -> str | None:
    found = list(re.finditer(rf"(?i)(?<!\w){re.escape(old)}(?!\w)", request)) if old else []
    return f"{request[: found[-1].start()]}{new}{request[found[-1].end() :]}" if found else None


def _ending_in(request: str, addition: str) -> str:
    body = request.rstrip("?.! ")
    return f"{body} {addition}{request[len(body) :]}"
