"""Lists and calls the tools of an MCP script in the sandbox. Whatever comes back is a stranger's word."""

import json
import re
import signal
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json

from footnoter.core.errors import FootnoterError
from footnoter.core.model import JsonObject
from footnoter.core.sandbox import Execution
from footnoter.core.tools import ToolOutput
from footnoter.tools.outputs import tool_output
from footnoter.tools.sandbox.running import Job, program_text
from footnoter.tools.sandbox.service import Sandboxes

_LAST_WORDS_CHARS = 500


class _Block(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str
    resource: JsonObject | None = None


class _Result(BaseModel):
    content: list[_Block] = []
    structuredContent: Any = None
    isError: bool = False


class Reply(BaseModel):
    error: str | None = None
    about: str = ""
    tools: list[JsonObject] = []
    result: _Result = _Result()


async def list_script(sandboxes: Sandboxes, script: str) -> Reply:
    reply = await _ask(sandboxes, {"script": script})
    if reply.error is not None:
        raise FootnoterError("invalid_script", f"The script did not load. {reply.error}")
    return reply


async def call_script(sandboxes: Sandboxes, script: str, tool: str, arguments: JsonObject) -> ToolOutput:
    try:
        reply = await _ask(sandboxes, {"script": script, "tool": tool, "arguments": arguments})
    except FootnoterError as error:
        return ToolOutput(text=f"{tool} was not called. {error.detail}", is_error=True)
    if reply.error is not None:
        return ToolOutput(text=f"{tool} failed. {reply.error}", is_error=True)
    result = reply.result
    content = [block.model_dump(exclude_none=True) for block in result.content]
    return tool_output(dict(result) | {"content": content})


async def _ask(sandboxes: Sandboxes, request: JsonObject) -> Reply:
    # Loading the SDK takes part of the time, so a hang is located well before the end.
    request |= {"seconds": sandboxes.limits.seconds / 2}
    execution = await sandboxes.run(Job(program_text("serve"), "serve.py", json.dumps(request)))
    if execution.exceeded or not execution.output:
        return Reply(error=_why_silent(execution))
    try:
        # This parser bounds nesting, and refuses NaN and half a surrogate pair.
        reply = Reply.model_validate(_without_nul(from_json(execution.output, allow_inf_nan=False)))
    except ValueError:
        return Reply(error="Its reply could not be read. Return plain text and finite numbers.")
    reply.error = reply.error and reply.error[:3_000]
    return reply


def _why_silent(execution: Execution) -> str:
    # faulthandler lists the innermost frame first.
    place = re.search(r'File "script\.py", line (\d{1,9}) in ', execution.errors)
    where = f" It was at line {place[1]}." if place else ""
    if execution.exceeded:
        return execution.exceeded + where
    names = {128 + number: number.name for number in signal.Signals}
    if crash := names.get(execution.exit_code):
        return f"It crashed ({crash}).{where}"
    said = execution.errors.strip()[-_LAST_WORDS_CHARS:]
    return f"It ended without replying (exit code {execution.exit_code})." + (said and f" It printed: {said}")


def _without_nul(value: Any) -> Any:
    """Postgres can't store one."""
    if isinstance(value, dict):
        return {_without_nul(key): _without_nul(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_nul, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
