"""The MCP SDK's client, on a running app's /mcp."""

from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

ACCEPT = {"Accept": "application/json, text/event-stream"}


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@asynccontextmanager
async def mcp_client(api, mode="auto", **headers):
    """It signs in as `api` does. `mode="legacy"` makes the handshake of the protocol's older versions."""
    headers |= {name: value for name, value in api.headers.items() if name == "authorization"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(str(api.base_url.join("/mcp")), http_client=http), mode=mode) as client,
    ):
        yield client


async def called(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refused(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text
