"""`/mcp`: MCP over HTTP. It keeps no session, so any process can answer any request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from footnoter.server.access import Access, DirectAccess

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

    from footnoter.server.mcp_tools import Call


@asynccontextmanager
async def _callers_access(call: "Call") -> AsyncIterator[Access]:
    request = call.request_context.request
    assert isinstance(request, Request)
    yield DirectAccess(request.state.services, request.state.caller.owner, str(request.base_url).rstrip("/"))


class McpEndpoint:
    @cached_property
    def _server(self) -> "MCPServer":
        """Built at the first call, so that the app starts without it."""
        from sse_starlette.sse import AppStatus

        from footnoter.server.mcp_tools import build_server

        # The SDK's streams would end at SIGTERM, while their runs are still draining.
        AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
        return build_server(_callers_access)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.transport_security import TransportSecuritySettings

        # The guard has checked Host and Origin. The SDK's own check would refuse a proxy's name.
        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        self._server.streamable_http_app(stateless_http=True, transport_security=unchecked)
        # That made a new manager. It ends with this request, and so does a call whose client has hung up.
        manager = self._server.session_manager
        body: Message | None = {"type": "http.request", "body": await Request(scope, receive).body()}

        async def receive_again() -> Message:
            """The body is read out here, where one that is too large gets the usual error."""
            nonlocal body
            message, body = body, None
            return message or await receive()

        async with manager.run():
            await manager.handle_request(scope, receive_again, send)
