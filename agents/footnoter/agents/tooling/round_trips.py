"""A return leg is the same call with its ends swapped and the later date, which a small model can't work out."""

import re
from collections.abc import Sequence
from datetime import date

from footnoter.agents.tooling.dates import dates_in
from footnoter.agents.tooling.grounding import role_of
from footnoter.core.arguments import parameters_of
from footnoter.core.model import JsonObject
from footnoter.core.results import ToolCall
from footnoter.core.tools import Tool

_RETURN = re.compile(r"\b(?:back|return(?:ing)?|round.?trip|home)\b", re.IGNORECASE)


def _ends_and_day(tool: Tool) -> tuple[str, str, str] | None:
    parameters = parameters_of(tool)
    ends = {role_of(name): name for name in parameters}
    day = next((name for name, schema in parameters.items() if schema.get("format") == "date"), None)
    return (ends["from"], ends["to"], day) if day and {"from", "to"} <= set(ends) else None


def is_round_trip(tool: Tool, request: str, today: date) -> bool:
    return bool(_ends_and_day(tool) and _RETURN.search(request)) and len(dates_in(request, today)) == 2


def settled_leg(tool: Tool, request: str, calls: Sequence[ToolCall], today: date) -> JsonObject:
    """The outward date for the first call, and everything for the second. Empty for any other request."""
    if not (names := _ends_and_day(tool)) or not is_round_trip(tool, request, today):
        return {}
    origin, destination, day = names
    outward, back = sorted(dates_in(request, today))
    done = next((call.arguments for call in calls if call.name == tool.name and not call.is_error), None)
    return (
        {origin: done.get(destination), destination: done.get(origin), day: back} if done else {day: outward}
    )
