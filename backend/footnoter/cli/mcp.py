"""`footnoter mcp`: Footnoter's tools on standard input and output."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, redirect_stdout, suppress
from io import TextIOWrapper
from typing import cast

import anyio
import httpx

from footnoter.cli.client import Client, connect, unreachable
from footnoter.data_folder import server_address
from footnoter.server.access import Access
from footnoter.server.mcp_tools import build_server
from footnoter.settings import Settings, load_settings
from footnoter.telemetry.logs import configure_logging
from footnoter.wiring import build_hook

_IDLE_SECONDS = 30.0


class OnDemand:
    """Connected only while in use. An editor keeps this command alive all day, which must not keep `serve` and
    `ask` from the data folder, nor tie it to a server that has since moved."""

    def __init__(self, settings: Settings, idle_seconds: float = _IDLE_SECONDS) -> None:
        self._settings = settings
        self._idle_seconds = idle_seconds
        self._users = 0
        self._is_stale = False
        self._changed = asyncio.Event()
        self._client: asyncio.Future[Client] | None = None
        self._keepers: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def access(self, _: object = None) -> AsyncIterator[Access]:
        if not self._users and self._server_has_moved():
            self._is_stale = True
            self._changed.set()
            await asyncio.wait(self._keepers)
        if self._client is None:
            self._client, self._is_stale = asyncio.get_running_loop().create_future(), False
            keeper = asyncio.create_task(self._keep(self._client, set(self._keepers)))
            self._keepers.add(keeper)
            keeper.add_done_callback(self._keepers.discard)
        self._users += 1
        try:
            yield await asyncio.shield(self._client)
        except httpx.HTTPError as error:
            self._is_stale = True
            raise unreachable(self._settings, error) from error
        finally:
            self._users -= 1
            self._changed.set()

    async def aclose(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    def _server_has_moved(self) -> bool:
        address = self._client.result().address if self._client and self._client.done() else None
        return address not in (None, server_address(self._settings.data_dir))

    async def _keep(self, client: asyncio.Future[Client], closing: set[asyncio.Task[None]]) -> None:
        """One task both opens and closes the connection, as its task groups require."""
        try:
            await asyncio.gather(*closing, return_exceptions=True)
            async with connect(self._settings) as opened:
                client.set_result(opened)
                await self._until_unwanted()
                self._client = None
        except Exception as error:
            if client.done():
                raise
            self._client = None
            client.set_exception(error)

    async def _until_unwanted(self) -> None:
        while self._users or not self._is_stale:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), self._idle_seconds)
            if not (self._changed.is_set() or self._users):
                return


def serve_on_stdio() -> None:
    settings = load_settings()
    configure_logging(settings, serving=False)
    anyio.run(_serve, settings)


async def _serve(settings: Settings) -> None:
    with redirect_stdout(sys.stderr):
        # Only so that a broken filter stops the start.
        build_hook(settings)
    # A print that stayed in the buffer would be written once the real output is back.
    cast(TextIOWrapper, sys.stdout).reconfigure(line_buffering=True, write_through=True)
    connection = OnDemand(settings)
    try:
        # While it serves, the SDK sends anything else that is written to standard output to standard error.
        await build_server(connection.access).run_stdio_async()
    finally:
        with redirect_stdout(sys.stderr):
            await connection.aclose()
