"""One live connection to a server, as seen by code that must not import the slow SDK."""

import asyncio
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Protocol

from footnoter.core.model import JsonObject

if TYPE_CHECKING:
    from footnoter.tools.catalog import Listing


class LinkError(Exception):
    """No usable reply came, and the connection can no longer be relied on."""


class Refused(Exception):
    """The server answered with a protocol error."""


class Signals:
    """What a link tells its holder between calls."""

    def __init__(self) -> None:
        self.changed = asyncio.Event()
        self.lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def lose(self, cause: str) -> None:
        if not self.lost.done():
            self.lost.set_result(cause)
        self.changed.set()


class Link(Protocol):
    async def listing(self) -> "Listing": ...

    async def probe(self) -> None:
        """Returns if the server is there and still knows this connection."""
        ...

    async def call(self, name: str, arguments: JsonObject, meta: JsonObject) -> JsonObject: ...


class Dialer(Protocol):
    def open(self, signals: Signals) -> AbstractAsyncContextManager[Link]: ...

    def explain(self, error: Exception) -> str:
        """Why the last link failed, free of secrets."""
        ...
