"""Hands a script from the tool that wrote it to the tool that runs it. A model that retypes one changes it."""

from collections.abc import Sequence

from footnoter.core.arguments import parameters_of
from footnoter.core.model import JsonObject
from footnoter.core.results import ToolCall
from footnoter.core.tools import Tool


def with_script_just_written(
    tool: Tool, arguments: JsonObject, calls: Sequence[ToolCall], request: str
) -> JsonObject:
    """Only for its first run, so that a model may go on to mend a script that failed."""
    written = calls[-1].data if calls and calls[-1].server == tool.server else None
    if not (isinstance(written, dict) and written.get("kind") == "code" and "code" in parameters_of(tool)):
        return arguments
    script, proposed = str(written.get("code", "")), str(arguments.get("code") or "").strip()
    # The person's own code stands, and so does the script with more added, such as a call of its function.
    if proposed and (proposed in request or script in proposed):
        return arguments
    return arguments | {"code": script}
