"""Narrows a toolset to what a request names: "server", "tool" or "server.tool"."""

from collections.abc import Iterable, Sequence

from footnoter.core.model import JsonObject
from footnoter.core.tools import Tool, ToolOutput, ToolServer, Toolset


class Filtered:
    def __init__(self, toolset: Toolset, names: Iterable[str]) -> None:
        self._toolset = toolset
        self._names = frozenset(names)

    def servers(self) -> Sequence[ToolServer]:
        narrowed = map(self._narrowed, self._toolset.servers())
        return [
            server for server in narrowed if server.tools or any(_may_appear(server, n) for n in self._names)
        ]

    async def ready(self, server: str) -> ToolServer:
        return self._narrowed(await self._toolset.ready(server))

    async def call(self, tool: Tool, arguments: JsonObject) -> ToolOutput:
        if self._names.isdisjoint(_spellings(tool)):
            allowed = ", ".join(sorted(self._names)) or "none"
            return ToolOutput(
                text=f"{tool.name} is not among this request's tools ({allowed}).", is_error=True
            )
        return await self._toolset.call(tool, arguments)

    def _narrowed(self, server: ToolServer) -> ToolServer:
        tools = [tool for tool in server.tools if not self._names.isdisjoint(_spellings(tool))]
        kept = {tool.name for tool in tools}
        skills = [skill for skill in server.skills if kept.issuperset(skill.sequence)]
        return server.model_copy(update={"tools": tools, "skills": skills})


def unmatched(servers: Sequence[ToolServer], names: Iterable[str]) -> list[str]:
    """The names that select nothing."""
    known = {spelling for server in servers for tool in server.tools for spelling in _spellings(tool)}
    return [name for name in names if name not in known and not any(_may_appear(s, name) for s in servers)]


def _spellings(tool: Tool) -> tuple[str, str, str]:
    return tool.server, tool.name, f"{tool.server}.{tool.name}"


def _may_appear(server: ToolServer, name: str) -> bool:
    """A named server that has not listed its tools stays visible, so that it can say why it is down."""
    return server.state != "ready" and not server.tools and name.partition(".")[0] == server.name
