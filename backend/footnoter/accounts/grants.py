"""The tool servers that are the admins' until granted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.core.model import JsonObject
from footnoter.core.tools import Tool, ToolOutput, ToolServer, Toolset
from footnoter.store import accounts as store
from footnoter.store.database import Database


@dataclass(frozen=True)
class StoredGrants:
    """Read afresh each time, since `footnoter users` changes them from another process."""

    database: Database
    restricted: frozenset[str]

    async def withheld(self, owner: str) -> Collection[str]:
        return (await self._standing(owner))[1]

    async def narrow(self, toolset: Toolset, owner: str) -> Toolset:
        admin, withheld = await self._standing(owner)
        return toolset if admin else _MemberTools(toolset, self, owner, withheld)

    async def refuse_withheld(self, servers: Sequence[ToolServer], owner: str, names: Sequence[str]) -> None:
        """Says how to get a tool that a request names, and that lacks only a grant."""
        withheld = await self.withheld(owner)
        for server in servers:
            if server.name in withheld and any(tool.name in names for tool in server.tools):
                raise FootnoterError("not_granted", _how_to_get(server.name))

    async def _standing(self, owner: str) -> tuple[bool, Collection[str]]:
        def read(db: Connection) -> tuple[bool, Collection[str]]:
            account = store.of_owner(db, owner)
            if account and account.admin:
                return True, ()
            return False, self.restricted - store.granted(db, owner)

        return await self.database.read(read)


@dataclass(frozen=True)
class _MemberTools:
    toolset: Toolset
    grants: StoredGrants
    owner: str
    withheld: Collection[str]

    def servers(self) -> Sequence[ToolServer]:
        return [shown_to_member(server, self.withheld) for server in self.toolset.servers()]

    async def ready(self, server: str) -> ToolServer:
        listed = next((known for known in self.servers() if known.name == server), None)
        if listed and server in self.withheld:
            return listed
        return shown_to_member(await self.toolset.ready(server), self.withheld)

    async def call(self, tool: Tool, arguments: JsonObject) -> ToolOutput:
        # A run can outlast the grant that it began with.
        if tool.server in self.grants.restricted and tool.server in await self.grants.withheld(self.owner):
            return ToolOutput(f"{tool.name} was not called. {_how_to_get(tool.server)}", is_error=True)
        output = await self.toolset.call(tool, arguments)
        for server in self.toolset.servers() if output.is_error else ():
            if server.state == "down" and server.detail and server.detail in output.text:
                return ToolOutput(f"{tool.name} was not called. {_is_down(server.name)}", is_error=True)
        return output


def shown_to_member(server: ToolServer, withheld: Collection[str]) -> ToolServer:
    """Why a server is down names its address or command, which only an admin is told."""
    if server.name in withheld and server.state != "off":
        closed = {"state": "unavailable", "detail": _how_to_get(server.name), "tools": [], "skills": []}
        return server.model_copy(update=closed)
    return server.model_copy(update={"detail": _is_down(server.name)}) if server.state == "down" else server


def _is_down(server: str) -> str:
    return f"Tool server '{server}' is down. Try again later, or tell the admin."


def _how_to_get(server: str) -> str:
    return (
        f"The {server} tools act with the operator's access, and have not been granted to you. "
        f"Ask the admin to run `footnoter users grant YOUR_NAME {server}`."
    )
