"""A planned call, and how its references to earlier results become values."""

import re
from dataclasses import dataclass
from typing import Any

from footnoter.agents.tooling.filling import options_meant
from footnoter.agents.tooling.results import offered
from footnoter.agents.tooling.task import ToolTask
from footnoter.core.arguments import parameters_of
from footnoter.core.model import JsonObject

_REFERENCE = re.compile(r"#E?([1-9]\d{0,2})(?!\d)(?:\.(\w+))?")
_TO_WORK_OUT = re.compile(r"\?(?: ?#E?\d+,?)+")


@dataclass(frozen=True)
class Planned:
    tool: str
    arguments: JsonObject

    @property
    def needs(self) -> set[int]:
        return set().union(*map(references_in, self.arguments.values()))

    @property
    def to_work_out(self) -> list[str]:
        """The parameters given as "?#1", which the model writes once it has read that result."""
        return [n for n, v in self.arguments.items() if isinstance(v, str) and _TO_WORK_OUT.fullmatch(v)]


class NoSuchOption(Exception):
    """The person asked for "the ninth one" of five. Holds the parameter's name."""


def references_in(value: Any) -> set[int]:
    texts = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
    return {int(match[1]) for text in texts for match in _REFERENCE.finditer(text)}


def key_of(position: int | str) -> str:
    """Under which the session keeps that call of the plan."""
    return f"e{position}"


def resolved(task: ToolTask, call: Planned) -> JsonObject:
    tool = task.session.tools.get(call.tool)
    schemas = parameters_of(tool) if tool else {}
    material = task.material(call.tool)

    def field(match: re.Match[str], parameter: str) -> Any:
        source = task.session.finished(key_of(match[1]))
        if source is None:
            return match[0]
        for name in (match[2], parameter, "result", "value"):
            if name and (options := offered(name, [source])):
                if len(options) == 1:
                    return options[0].value
                if not (fitting := options_meant(options, material)):
                    raise NoSuchOption(parameter)
                return fitting[0].value
        return source.result

    def resolve(value: Any, parameter: str, as_text: bool) -> Any:
        if isinstance(value, list):
            items = [resolve(item, parameter, False) for item in value]
            return [part for item in items for part in (item if isinstance(item, list) else [item])]
        # The "#1" of "#1 Dad" is the person's own text.
        if not isinstance(value, str) or value in task.request:
            return value
        if not as_text and (whole := _REFERENCE.fullmatch(value)):
            return field(whole, parameter)
        return _REFERENCE.sub(lambda match: str(field(match, parameter)), value)

    return {
        name: resolve(value, name, schemas.get(name, {}).get("type") == "string")
        for name, value in call.arguments.items()
        if name not in call.to_work_out
    }
