"""Tools as agents see them, wherever they run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic import Field

from footnoter.core.model import JsonObject
from footnoter.core.schema import Schema

Policy = Literal["allow", "ask", "deny"]
# `direct` is a plain function call, and `sandbox` a user's script; the others are MCP transports.
Wiring = Literal["direct", "in-process", "stdio", "http", "sse", "sandbox"]
# A server that is not started: it is not switched on, or it lacks something such as credentials.
Dormancy = Literal["off", "unavailable"]


class Tool(Schema):
    name: str
    server: str
    description: str
    parameters: JsonObject
    # The schema of the structured result. Its property names show which arguments it can supply.
    returns: JsonObject | None = None
    # Words with which people ask for this tool, beyond those in its name.
    keywords: list[str] = []
    # Phrases that ask for it, from which routing learns.
    examples: list[str] = Field(default=[], exclude=True)
    # Safe to repeat and to run in parallel. Never taken on a third party's word.
    read_only: bool = False
    policy: Policy = "ask"
    # What an approval says in place of the description, with each `{parameter}` filled in.
    notice: str = Field(default="", exclude=True)
    wiring: Wiring


class Skill(Schema):
    name: str
    server: str
    description: str = ""
    sequence: list[str]
    rules: list[str] = []
    keywords: list[str] = []


@dataclass(frozen=True)
class ToolOutput:
    text: str
    is_error: bool = False
    data: Any = None
    # The call may have reached the tool, but no reply came.
    outcome_unknown: bool = False


class ToolServer(Schema):
    """A server as last seen. One that is down keeps the tools it had."""

    name: str
    description: str
    examples: list[str] = []
    state: Literal["connecting", "ready", "down", Dormancy]
    # For a server that is not ready: the cause and the fix.
    detail: str = ""
    wiring: Wiring
    tools: list[Tool] = []
    skills: list[Skill] = []


class Toolset(Protocol):
    """The tools of one owner."""

    def servers(self) -> Sequence[ToolServer]:
        """Never blocks."""
        ...

    async def ready(self, server: str) -> ToolServer:
        """Waits a bounded time for the server to connect or reconnect, then returns its state."""
        ...

    async def call(self, tool: Tool, arguments: JsonObject) -> ToolOutput:
        """Every failure is an output whose text says how to fix it. Policy is the caller's to apply."""
        ...
