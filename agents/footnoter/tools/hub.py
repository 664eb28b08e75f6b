"""Every MCP server of a process, connected once and shared by all owners."""

import asyncio
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from footnoter.core.errors import FootnoterError
from footnoter.core.model import JsonObject
from footnoter.core.tools import Policy, Tool, ToolOutput, ToolServer, Toolset
from footnoter.tools.calling import call_tool
from footnoter.tools.config import ServerConfig, server_name
from footnoter.tools.connection import Connection, Patience

_CLOSE_SECONDS = 5.0


class ToolHub:
    """`policies` are the operator's overrides, keyed "server.tool", "tool" or "server"."""

    def __init__(
        self,
        configs: Sequence[ServerConfig],
        policies: Mapping[str, Policy] | None = None,
        *,
        patience: Patience | None = None,
    ) -> None:
        named = _uniquely_named(configs)
        loading = threading.Lock()
        self._connections: dict[str, Connection] = {}
        for name, config in named.items():
            # A stranger's tool must not gain another server's policy by taking that server's name.
            overrides = {
                key: policy for key, policy in (policies or {}).items() if key == name or key not in named
            }
            self._connections[name] = Connection(config, overrides, patience or Patience(), loading)
        self._tasks: list[asyncio.Task[None]] = []
        self._made = time.monotonic()

    def start(self) -> None:
        """Connects in the background. Call it on the event loop that will use the tools."""
        self._tasks = self._tasks or [
            asyncio.create_task(connection.run(), name=f"mcp-{name}")
            for name, connection in self._connections.items()
        ]

    async def settled(self, timeout: float) -> None:
        """Waits until every server has had its first attempt, or until the hub is `timeout` seconds old.

        So a server that hangs while starting holds up the first requests only.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(self._made + timeout - time.monotonic()):
                for connection in self._connections.values():
                    await connection.attempted.wait()

    async def aclose(self) -> None:
        for connection in self._connections.values():
            connection.close()
        if self._tasks:
            _, stuck = await asyncio.wait(self._tasks, timeout=_CLOSE_SECONDS)
            for task in stuck:
                task.cancel()

    def servers(self) -> Sequence[ToolServer]:
        return [connection.server for connection in self._connections.values()]

    def refuse_dormant(self, names: Sequence[str]) -> None:
        """Says how to get a server that a request names, by its own name or a tool's, and that isn't started."""
        offered = {tool.name for server in self.servers() for tool in server.tools}
        for config in (connection.config for connection in self._connections.values()):
            by_name = any(server_name(name.partition(".")[0]) == config.name for name in names)
            by_tool = any(name in config.known_tools and name not in offered for name in names)
            if config.dormant == "off" and (by_name or by_tool):
                raise FootnoterError("tool_server_off", f"The {config.name} tool server is off. {config.fix}")
            if config.dormant and by_tool:
                raise FootnoterError(
                    "tool_server_unavailable", f"The {config.name} tool server is unavailable. {config.fix}"
                )

    def toolset(self, owner: str) -> Toolset:
        return _OwnerTools(self._connections, owner)


@dataclass(frozen=True)
class _OwnerTools:
    connections: Mapping[str, Connection]
    owner: str

    def servers(self) -> Sequence[ToolServer]:
        return [each.server for each in self.connections.values() if each.config.dormant != "off"]

    async def ready(self, server: str) -> ToolServer:
        connection = self.connections.get(server)
        if connection is None:
            return ToolServer(
                name=server, description="", state="down", detail=self._absent(server), wiring="direct"
            )
        await connection.acquire()
        return connection.server

    async def call(self, tool: Tool, arguments: JsonObject) -> ToolOutput:
        connection = self.connections.get(tool.server)
        if connection is None:
            return ToolOutput(text=self._absent(tool.server), is_error=True)
        return await call_tool(connection, self.owner, tool.name, arguments)

    def _absent(self, server: str) -> str:
        return (
            f"No tool server is named '{server}'. The servers are: {', '.join(self.connections) or 'none'}."
        )


def _uniquely_named(configs: Sequence[ServerConfig]) -> dict[str, ServerConfig]:
    named: dict[str, ServerConfig] = {}
    for config in configs:
        name, number = config.name, 1
        while name in named:
            number += 1
            name = f"{config.name}_{number}"
        named[name] = replace(config, name=name)
    return named
