"""One owner's scripts, beside the tools that everyone has."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from footnoter.core.model import JsonObject
from footnoter.core.tools import Tool, ToolOutput, ToolServer, Toolset


@dataclass(frozen=True)
class WithScripts:
    shared: Toolset
    scripts: Mapping[str, ToolServer]
    call_script: Callable[[Tool, JsonObject], Awaitable[ToolOutput]]

    def servers(self) -> Sequence[ToolServer]:
        return [*self.shared.servers(), *self.scripts.values()]

    async def ready(self, server: str) -> ToolServer:
        return self.scripts.get(server) or await self.shared.ready(server)

    async def call(self, tool: Tool, arguments: JsonObject) -> ToolOutput:
        return await (self.call_script if tool.server in self.scripts else self.shared.call)(tool, arguments)
