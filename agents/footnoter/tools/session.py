"""A link through the SDK's client, over any transport."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, cast

import anyio
import mcp_types as types
from anyio.abc import TaskStatus
from mcp import Client, MCPError
from mcp.client._transport import Transport
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.server.mcpserver import MCPServer
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from pydantic import ValidationError

from footnoter.core.model import JsonObject
from footnoter.core.tools import Wiring
from footnoter.tools.catalog import Listing
from footnoter.tools.link import LinkError, Refused, Signals

MAX_PAGES = 100
MAX_TOOLS = 1_000
# For what a server need not offer, and so may ignore: skills and change notices.
_OPTIONAL_SECONDS = 3.0
_AS_LISTED = "footnoter/as-listed"
# The SDK's stand-in for an HTTP error with no JSON-RPC body, such as a gateway's 504.
_HTTP_ERROR = "Server returned an error response"

log = logging.getLogger(__name__)


class SessionLink:
    def __init__(self, client: Client, wiring: Wiring) -> None:
        self._client = client
        self._wiring = wiring

    async def listing(self) -> Listing:
        info = self._client.server_info
        about = self._client.instructions or (info and info.description) or ""
        title = (info and info.title) or ""
        return Listing(self._wiring, about, await self._tools(), await self._skills(), title)

    async def probe(self) -> None:
        session = self._client.session
        try:
            with _translated(self._wiring):
                if session.discover_result:
                    await session.send_discover(self._client.protocol_version)
                else:
                    await session.send_request(types.PingRequest(), types.EmptyResult)
        except Refused as refusal:
            # Any answer shows life, except that a restarted HTTP server refuses its old sessions.
            if self._wiring == "http" and cast(MCPError, refusal.__cause__).code != types.METHOD_NOT_FOUND:
                raise LinkError(str(refusal)) from refusal

    async def call(self, name: str, arguments: JsonObject, meta: JsonObject) -> JsonObject:
        with _translated(self._wiring):
            result = await self._client.call_tool(name, arguments, meta=cast(Any, meta or None))
        return result.model_dump(by_alias=True, mode="json")

    async def _tools(self) -> list[JsonObject]:
        tools: list[JsonObject] = []
        cursor, seen = None, set()
        for _ in range(MAX_PAGES):
            try:
                page = await self._client.list_tools(cursor=cursor)
            except MCPError as error:
                if error.code == types.METHOD_NOT_FOUND and self._client.server_capabilities.tools is None:
                    return []
                raise
            tools += [tool.meta[_AS_LISTED] for tool in page.tools if tool.meta]
            cursor = page.next_cursor
            if len(tools) > MAX_TOOLS:
                break
            if not cursor or cursor in seen:
                return tools
            seen.add(cursor)
        log.warning(
            "An MCP server lists over %d tools or %d pages; the rest are ignored", MAX_TOOLS, MAX_PAGES
        )
        return tools[:MAX_TOOLS]

    async def _skills(self) -> str:
        if self._client.server_capabilities.resources is not None:
            with anyio.move_on_after(_OPTIONAL_SECONDS), suppress(MCPError, ValidationError):
                result = await self._client.read_resource("skills://list")
                return "".join(getattr(content, "text", "") for content in result.contents)
        return ""


@asynccontextmanager
async def connected(
    target: MCPServer | Transport, signals: Signals, *, legacy: bool = False
) -> AsyncIterator[Client]:
    async def on_message(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            signals.changed.set()

    client = Client(
        target,
        message_handler=on_message,
        middleware=[_shield_tool_list],
        mode="legacy" if legacy else "auto",
        cache=None,
        # By then the tool has run, and a result that misses its own schema is still its result.
        validate_tool_results=False,
    )
    async with client, anyio.create_task_group() as tasks:
        tools = client.server_capabilities.tools
        if tools and tools.list_changed:
            with anyio.move_on_after(_OPTIONAL_SECONDS):
                await tasks.start(_listen, client, signals)
        yield client
        tasks.cancel_scope.cancel()


async def _listen(client: Client, signals: Signals, *, task_status: TaskStatus[None]) -> None:
    """The stateless protocol revision announces changes only to those who subscribe."""
    subscribed = False
    while True:
        with suppress(ListenNotSupportedError, SubscriptionLost, MCPError):
            async with client.listen(tools_list_changed=True) as changes:
                if not subscribed:
                    subscribed = True
                    task_status.started()
                async for _ in changes:
                    signals.changed.set()
        if not subscribed:
            task_status.started()
            return
        # The stream ended: listing again shows whether the server went with it.
        signals.changed.set()
        await anyio.sleep(_OPTIONAL_SECONDS)


async def _shield_tool_list(message: Any, call_next: Any) -> JsonObject:
    """The SDK rejects a whole page for one odd tool, so it gets stand-ins that carry the originals."""
    result: JsonObject = await call_next(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    return result | {"tools": [_stand_in(tool) for tool in result["tools"] if isinstance(tool, dict)]}


def _stand_in(tool: JsonObject) -> JsonObject:
    schema = tool.get("inputSchema")
    return {
        "name": str(tool.get("name")),
        "inputSchema": _header_arguments(schema) | {"type": "object"},
        "_meta": {_AS_LISTED: tool},
    }


def _header_arguments(schema: object) -> JsonObject:
    """The part of a schema that the SDK needs: which arguments it must repeat in HTTP headers."""
    if not isinstance(schema, dict):
        return {}
    if "x-mcp-header" in schema:
        return {key: schema.get(key) for key in ("type", "x-mcp-header")}
    properties = schema.get("properties")
    nested = (
        {name: _header_arguments(item) for name, item in properties.items()}
        if isinstance(properties, dict)
        else {}
    )
    kept = {name: item for name, item in nested.items() if item}
    return {"properties": kept} if kept else {}


@contextmanager
def _translated(wiring: Wiring) -> Iterator[None]:
    try:
        yield
    except MCPError as error:
        raise (LinkError if _unanswered(error, wiring) else Refused)(error.message) from error
    except ValidationError as error:
        raise LinkError("the reply was not valid MCP") from error


def _unanswered(error: MCPError, wiring: Wiring) -> bool:
    """Whether the SDK made this error up in place of the server's answer."""
    if isinstance(error, ConnectionClosedError | SessionNotFoundError):
        return True
    if error.code == types.CONNECTION_CLOSED:
        # Servers use this code for ordinary failures too, but over HTTP so does the SDK, for a cut stream.
        return wiring in ("http", "sse") or error.message == "Connection closed"
    return error.code == types.PARSE_ERROR or error.message == _HTTP_ERROR
