"""Registers, lists, deletes and calls users' scripts."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError, TryLater
from footnoter.core.model import JsonObject
from footnoter.core.schema import Schema
from footnoter.core.tools import Policy, Tool, ToolOutput, ToolServer, Toolset
from footnoter.custom_tools.listing import CUSTOM, check_name, server_of, tool_id_of, under_policies
from footnoter.custom_tools.toolset import WithScripts
from footnoter.store import custom_tools as store
from footnoter.store.database import Database
from footnoter.tools.config import server_name
from footnoter.tools.sandbox.scripts import call_script, list_script
from footnoter.tools.sandbox.service import Sandboxes, SandboxStatus

MAX_SCRIPT_BYTES = 100_000
MAX_SCRIPTS = 20
MAX_TOOLS = 20
MAX_LISTING_CHARS = 100_000
# For one owner, so that nobody fills the queue for sandboxes.
MAX_TRIALS_AT_ONCE = 4


class CustomTool(Schema):
    tool_id: str
    name: str
    code: str
    tools: list[Tool]
    created_at: datetime


class CustomToolPage(Schema):
    tools: list[CustomTool]
    next_cursor: str | None
    sandbox: SandboxStatus


class CustomTools:
    def __init__(
        self,
        database: Database,
        sandboxes: Sandboxes,
        policies: Mapping[str, Policy],
        taken: Collection[str],
        require_owner: Callable[[Connection, str], None] = lambda *_: None,
    ) -> None:
        """`taken` holds the names of the operator's servers and agents."""
        self._database = database
        self._sandboxes = sandboxes
        self._policies = policies
        self._taken = taken
        self._require_owner = require_owner
        self._trials: Counter[str] = Counter()

    async def register(self, owner: str, name: str, code: str) -> ToolServer:
        """Replaces the script of that name, if the new one works."""
        check_name(name := name.strip())
        _check_code(code)
        if (tool_id := tool_id_of(name)) in self._taken:
            raise FootnoterError(
                "name_taken", f"A tool server is already called {tool_id}. Choose another name."
            )
        await self._database.read(lambda db: _check_room(db, owner, tool_id))
        listing = await self._try(owner, code.removeprefix("\ufeff"))
        server = await asyncio.to_thread(self._server, tool_id, listing)
        if len(server.tools) < len(json.loads(listing)["tools"]):
            raise FootnoterError(
                "invalid_script", "Each tool needs a name of its own, of at most 128 printable characters."
            )

        def save(db: Connection) -> None:
            # The account may have been removed, and erased, while its script was tried.
            self._require_owner(db, owner)
            _check_room(db, owner, tool_id)
            store.save(db, owner, tool_id, name, code.removeprefix("\ufeff"), listing)

        await self._database.write(save)
        return server

    async def page(self, owner: str, limit: int, cursor: str | None) -> CustomToolPage:
        """In order of id."""
        if cursor and not (cursor.startswith(f"{CUSTOM}_") and cursor == server_name(cursor)):
            raise FootnoterError("invalid_cursor", "Pass the `next_cursor` of the previous page, unchanged.")

        def read(db: Connection) -> list[CustomTool]:
            return [
                CustomTool(
                    tool_id=row.tool_id,
                    name=row.name,
                    code=row.code,
                    tools=self._server(row.tool_id, row.listing).tools,
                    created_at=datetime.fromtimestamp(row.created_at, UTC),
                )
                for row in store.page(db, owner, limit + 1, cursor or "")
            ]

        found = await self._database.read(read)
        return CustomToolPage(
            tools=found[:limit],
            next_cursor=found[limit - 1].tool_id if len(found) > limit else None,
            sandbox=await self._sandboxes.status(),
        )

    async def delete(self, owner: str, name: str) -> None:
        """`name` may also be the script's id, to the letter: "custom dice" must not mean "dice"."""
        ids = [tool_id_of(name), name] if name == server_name(name) else [tool_id_of(name)]
        if not await self._database.write(lambda db: any(store.delete(db, owner, each) for each in ids)):
            raise FootnoterError(
                "unknown_custom_tool",
                f"You have no script called {name[:80]!r}. GET /tools/custom lists them.",
            )
        await asyncio.to_thread(self._database.erase_deleted)

    async def added_to(self, shared: Toolset, owner: str) -> Toolset:
        stored = await self._database.glance(lambda db: store.listings(db, owner))
        if not (usable := {id: listing for id, listing in stored.items() if id not in self._taken}):
            return shared
        servers = await asyncio.to_thread(lambda: [self._server(*script) for script in usable.items()])
        if not (sandbox := await self._sandboxes.status()).available:
            lack = {"state": "unavailable", "detail": sandbox.detail}
            servers = [server.model_copy(update=lack) for server in servers]
        return WithScripts(shared, {server.name: server for server in servers}, partial(self._call, owner))

    def _server(self, tool_id: str, listing: str) -> ToolServer:
        return under_policies(server_of(tool_id, listing), self._policies, self._taken)

    async def _try(self, owner: str, code: str) -> str:
        if self._trials[owner] >= MAX_TRIALS_AT_ONCE:
            raise TryLater("rate_limited", f"{MAX_TRIALS_AT_ONCE} of your scripts are still being tried.", 5)
        self._trials[owner] += 1
        try:
            reply = await list_script(self._sandboxes, code)
        finally:
            self._trials -= Counter([owner])
        if not reply.tools:
            raise FootnoterError(
                "invalid_script",
                "The script has no tools. Make a server with `mcp = FastMCP(...)` or `MCPServer(...)`, "
                "and put `@mcp.tool()` above a function.",
            )
        if len(reply.tools) > MAX_TOOLS:
            raise FootnoterError(
                "invalid_script", f"The script has {len(reply.tools)} tools, and the limit is {MAX_TOOLS}."
            )
        listing = reply.model_dump_json(include={"about", "tools"})
        if len(listing) > MAX_LISTING_CHARS:
            raise FootnoterError(
                "invalid_script",
                f"The tools' descriptions and schemas are over the limit of {MAX_LISTING_CHARS:,} characters.",
            )
        return listing

    async def _call(self, owner: str, tool: Tool, arguments: JsonObject) -> ToolOutput:
        code = await self._database.read(lambda db: store.code_of(db, owner, tool.server))
        if code is None:
            return ToolOutput(text=f"{tool.name} was not called: its script has been deleted.", is_error=True)
        return await call_script(self._sandboxes, code, tool.name, arguments)


def _check_code(code: str) -> None:
    if len(code.encode(errors="replace")) > MAX_SCRIPT_BYTES:
        raise FootnoterError("too_large", f"A script may have at most {MAX_SCRIPT_BYTES:,} bytes.")
    if "\0" in code or code.encode(errors="replace").decode() != code:
        raise FootnoterError("invalid_script", "The script is not plain text. Save it as UTF-8.")


def _check_room(db: Connection, owner: str, tool_id: str) -> None:
    if len(store.listings(db, owner).keys() - {tool_id}) >= MAX_SCRIPTS:
        raise FootnoterError(
            "too_many_scripts", f"You have {MAX_SCRIPTS} scripts, which is the limit. Delete one first."
        )
