"""What earlier results offer to later calls. A result's property feeds the parameter of the same name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from footnoter.agents.tooling.dates import without_dates
from footnoter.agents.tooling.grounding import stands_in
from footnoter.agents.tooling.literals import kind_needed
from footnoter.core.arguments import required_of
from footnoter.core.model import JsonObject
from footnoter.core.results import ToolCall
from footnoter.core.tools import Tool
from footnoter.core.words import words

_DEEPEST = 6
_MOST_OPTIONS = 50
_ORDINALS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "last": -1}
_ORDINAL = re.compile(
    rf"\b({'|'.join(_ORDINALS)})\b(?![ -](?:class|night|week|day|of|minute))|\b(?:option|number) ([1-9])\b"
)
_NAMED = re.compile(
    r"(?i:\b(?:book|reserve)(?: me| us)?(?: into| in at)?|\b(?:stay|room|nights?) at) (?i:the|an?) "
    r"([A-Z][\w'’]+(?: [A-Z][\w'’]+)*)"
)


@dataclass(frozen=True)
class Option:
    value: Any
    # The object that held it, with its price and the like.
    record: JsonObject


def _records(data: Any, depth: int = 0) -> Iterator[JsonObject]:
    if isinstance(data, dict):
        yield data
    if depth < _DEEPEST and isinstance(data, dict | list):
        for child in data.values() if isinstance(data, dict) else data:
            yield from _records(child, depth + 1)


def offered(parameter: str, calls: Sequence[ToolCall]) -> list[Option]:
    """From the latest call that has any. Lists, such as booking codes, add up over all the calls."""
    found = [
        [
            Option(record[parameter], record)
            for record in _records(call.data)
            if record.get(parameter) is not None
        ]
        for call in calls
        if not call.is_error
    ]
    lists = [option.value for options in found for option in options if isinstance(option.value, list)]
    if lists:
        items = [item for value in lists for item in value if isinstance(item, str | int | float)]
        return [Option(list(dict.fromkeys(items)), {})] if items else []
    latest = next((options for options in reversed(found) if options), [])
    unique = {option.value: option for option in latest if not isinstance(option.value, dict)}
    return list(unique.values())[:_MOST_OPTIONS]


def returned_names(tool: Tool) -> set[str]:
    return {name for record in _records(tool.returns, -_DEEPEST) for name in _properties(record)}


def _properties(schema: JsonObject) -> JsonObject:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}


def lookups(tool: Tool, tools: Mapping[str, Tool]) -> dict[str, str]:
    """The tool's identifier parameters, each with the read-only tool that finds values for it."""
    return {
        parameter: name
        for parameter in required_of(tool)
        for name, other in tools.items()
        if other.read_only
        and other.server == tool.server
        and not tool.read_only
        # Code to run is no identifier: a request may bring its own.
        and kind_needed(tool) != "code"
        and re.search(r"(?:id|name|code|key)$", parameter, re.IGNORECASE)
        and parameter in returned_names(other)
        and parameter not in other.parameters.get("properties", ())
    }


def named_in(options: Sequence[Option], text: str) -> Option | None:
    said = f" {' '.join(words(text))} "
    return next((option for option in options if f" {' '.join(words(str(option.value)))} " in said), None)


def called_so(options: Sequence[Option], text: str) -> list[Option]:
    """Those that fit the name in "book the Ritz" or "book a Zephyr flight". All, if the text gives none."""
    name = _NAMED.search(without_dates(text))
    if not name or re.search(r"(?i)\b(?:any|whichever|whatever)\b", text):
        return list(options)
    return [o for o in options if stands_in(name[1], " ".join(f"{k} {v}" for k, v in o.record.items()))]


def counts_off(text: str) -> bool:
    return bool(_ORDINAL.search(without_dates(text).lower()))


def singled_out(options: Sequence[Option], text: str) -> Option | None:
    """The option that the words name, count off or pick by price."""
    if named := named_in(options, text):
        return named
    text = without_dates(text).lower()
    if ordinal := _ORDINAL.search(text):
        position = _ORDINALS[ordinal[1]] if ordinal[1] else int(ordinal[2]) - 1
        return options[position] if position < len(options) else None
    prices = [
        next((v for k, v in o.record.items() if "price" in k and isinstance(v, int | float)), None)
        for o in options
    ]
    priced = [(price, position) for position, price in enumerate(prices) if price is not None]
    if priced and re.search(r"cheap|lowest|least expensive", text):
        return options[min(priced)[1]]
    if priced and re.search(r"most expensive|priciest|dearest", text):
        return options[max(priced)[1]]
    return None
