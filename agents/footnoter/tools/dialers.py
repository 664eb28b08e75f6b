"""Opens links by each wiring, and explains why one failed. Importing this loads the SDK."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, Self

import anyio
import httpx2
from mcp import MCPError
from mcp.client._transport import Transport, TransportStreams
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import MCPServer

from footnoter.core.tools import Wiring
from footnoter.tools.child import Child
from footnoter.tools.config import ServerConfig
from footnoter.tools.direct import DirectLink, DirectServer
from footnoter.tools.link import Dialer, Link, Signals
from footnoter.tools.redaction import redact
from footnoter.tools.session import SessionLink, connected

# The SDK's 1 MiB would fail a large result, which we would rather cut.
MAX_EVENT_BYTES = 64 * 2**20
_STDERR_CHARS = 600
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f]")


def dialer(config: ServerConfig) -> Dialer:
    # These log whole URLs and a child's raw output. Failures are reported, redacted, in the server's detail.
    for name in ("mcp.client", "httpx2"):
        if (logger := logging.getLogger(name)).level == logging.NOTSET:
            logger.setLevel(logging.CRITICAL)
    if config.factory:
        return _Local(config)
    return _Stdio(config) if config.command else _Remote(config)


class _Local:
    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        # Built once, so that what it holds in memory outlives a reconnection.
        self._server: MCPServer | None = None
        self._direct: DirectServer | None = None

    @asynccontextmanager
    async def open(self, signals: Signals) -> AsyncIterator[Link]:
        if self._server is None:
            assert self._config.factory
            self._server = await asyncio.to_thread(self._config.factory)
            self._direct = DirectServer(self._server) if self._config.direct else None
        async with connected(self._server, signals) as client:
            yield DirectLink(client, self._direct) if self._direct else SessionLink(client, "in-process")

    def explain(self, error: Exception) -> str:
        return _sentence(error, self._config)


class _Stdio:
    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self._child = Child(config)
        self._legacy = False

    @asynccontextmanager
    async def open(self, signals: Signals) -> AsyncIterator[Link]:
        self._child = Child(self._config)
        # Some old servers exit when asked which revision they speak, so failed attempts take turns not asking.
        legacy, self._legacy = self._legacy, not self._legacy
        async with connected(_watched(self._child.transport(), signals), signals, legacy=legacy) as client:
            self._legacy = legacy
            yield SessionLink(client, "stdio")

    def explain(self, error: Exception) -> str:
        if self._config.cwd and not Path(self._config.cwd).is_dir():
            return "its working folder (cwd) does not exist."
        if isinstance(_root(error), FileNotFoundError):
            return "the command was not found. Install it, or give its full path."
        output = " ".join(redact(_TERMINAL_CODES.sub("", self._child.stderr), self._config).split())
        return _sentence(error, self._config) + (
            f' Its last output: "{output[-_STDERR_CHARS:]}".' if output else ""
        )


class _Remote:
    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self._statuses: list[int] = []

    @asynccontextmanager
    async def open(self, signals: Signals) -> AsyncIterator[Link]:
        self._statuses = []
        async with AsyncExitStack() as stack:
            wiring: Wiring = self._config.wiring
            try:
                client = await stack.enter_async_context(connected(self._transport(wiring, signals), signals))
            except Exception as error:
                # SSE is worth trying only where something answered.
                if self._config.transport or not isinstance(_root(error), MCPError):
                    raise
                wiring = "sse"
                client = await stack.enter_async_context(connected(self._transport(wiring, signals), signals))
            self._statuses = []
            yield SessionLink(client, wiring)

    def explain(self, error: Exception) -> str:
        if refusals := [status for status in self._statuses if status in (401, 403)]:
            return f"it refused our credentials (HTTP {refusals[0]}). Put a valid key in its headers."
        if isinstance(root := _root(error), httpx2.ConnectError | httpx2.ConnectTimeout):
            return f"it cannot be reached: {_sentence(root, self._config)} Start it, or correct its URL."
        if self._statuses:
            return f"it answered HTTP {self._statuses[0]}. Check it, and its URL's path (often /mcp or /sse)."
        return _sentence(error, self._config)

    def _transport(self, wiring: Wiring, signals: Signals) -> Transport:
        if wiring == "sse":
            url = self._config.url or ""
            sse = sse_client(url, httpx_client_factory=self._http_client, max_sse_event_size=MAX_EVENT_BYTES)
            return _watched(sse, signals)
        return self._streamable()

    @asynccontextmanager
    async def _streamable(self) -> AsyncIterator[TransportStreams]:
        url = self._config.url or ""
        async with (
            await asyncio.to_thread(self._http_client) as http,  # loading certificates blocks
            streamable_http_client(url, http_client=http, max_sse_event_size=MAX_EVENT_BYTES) as streams,
        ):
            yield streams

    def _http_client(
        self, headers: object = None, timeout: object = None, auth: object = None
    ) -> httpx2.AsyncClient:
        async def hurry_farewell(request: httpx2.Request) -> None:
            if request.method == "DELETE":
                request.extensions["timeout"] = httpx2.Timeout(0.5).as_dict()

        async def note_status(response: httpx2.Response) -> None:
            # Servers may refuse an established session's optional GET and DELETE.
            optional = (
                response.request.method != "POST" and "mcp-protocol-version" in response.request.headers
            )
            if response.is_error and not optional:
                self._statuses = [*self._statuses[-3:], response.status_code]

        return httpx2.AsyncClient(
            headers=dict(self._config.headers),
            # Streams may be silent for hours; each call has its own deadline.
            timeout=httpx2.Timeout(10, read=None, pool=None),
            event_hooks={"request": [hurry_farewell], "response": [note_status]},
        )


@asynccontextmanager
async def _watched(transport: Transport, signals: Signals) -> AsyncIterator[TransportStreams]:
    async with transport as (incoming, outgoing):
        yield _WatchedStream(incoming, signals), outgoing


class _WatchedStream:
    """Reports the end of the server's messages, which the SDK notices only at the next call."""

    def __init__(self, stream: Any, signals: Signals) -> None:
        self._stream = stream
        self._signals = signals

    async def receive(self) -> Any:
        try:
            return await self._stream.receive()
        except (anyio.EndOfStream, anyio.ClosedResourceError):
            self._signals.lose("the connection closed")
            raise

    async def aclose(self) -> None:
        await self._stream.aclose()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        try:
            return await self.receive()
        except anyio.EndOfStream:
            raise StopAsyncIteration from None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _root(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _sentence(error: BaseException, config: ServerConfig) -> str:
    root = _root(error)
    return " ".join(redact(str(root) or type(root).__name__, config).split())[:300].rstrip(".") + "."
