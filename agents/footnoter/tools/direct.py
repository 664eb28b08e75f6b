"""The `direct` wiring: a server object's tools, called as plain functions."""

import logging
from dataclasses import replace
from typing import Any, cast

from mcp import Client, MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp_types import CallToolResult

from footnoter.core.model import JsonObject
from footnoter.tools.link import Refused
from footnoter.tools.session import SessionLink

log = logging.getLogger(__name__)


class DirectServer:
    """Borrows the context of a discovery request, so that tools see the lifespan state they expect."""

    def __init__(self, server: MCPServer) -> None:
        self._server = server
        self._request: ServerRequestContext[Any, Any]
        server.middleware.append(self._remember)

    async def _remember(self, ctx: ServerRequestContext[Any, Any], call_next: Any) -> Any:
        if ctx.method == "tools/list":
            self._request = ctx
        return await call_next(ctx)

    async def call(self, name: str, arguments: JsonObject, meta: JsonObject) -> JsonObject:
        params = {"name": name, "arguments": arguments, "_meta": meta}
        request = replace(self._request, method="tools/call", params=params, meta=cast(Any, meta))
        context: Context[Any, Any] = Context(
            request_context=request, mcp_server=self._server, subscriptions=self._server._subscriptions
        )
        try:
            result = await self._server.call_tool(name, arguments, context)
        except MCPError as error:
            raise Refused(error.message) from error
        except ToolError as error:
            if isinstance(error, UnexpectedToolError):
                log.exception("Tool %r raised an unexpected exception", name)
            return {"content": [{"type": "text", "text": str(error)}], "isError": True}
        if not isinstance(result, CallToolResult):
            raise Refused("the tool asks for input midway, which is not supported")
        return result.model_dump(by_alias=True, mode="json")


class DirectLink(SessionLink):
    """Discovery is the in-process wiring's; only calls skip the protocol."""

    def __init__(self, client: Client, server: DirectServer) -> None:
        super().__init__(client, "direct")
        self._server = server

    async def call(self, name: str, arguments: JsonObject, meta: JsonObject) -> JsonObject:
        return await self._server.call(name, arguments, meta)
