from contextlib import closing

import mcp
import pytest

from footnoter.mcp_servers.callers import OWNER_KEY
from footnoter.store.bookings import SqlBookingStore
from footnoter.store.database import Database


class Caller:
    """Calls a server through a real MCP client, which checks results against their output schemas."""

    def __init__(self, server, owner="ann"):
        self.server = server
        self.meta = {OWNER_KEY: owner}

    async def _call(self, tool, arguments):
        async with mcp.Client(self.server) as client:
            return await client.call_tool(tool, arguments, meta=self.meta)

    async def ok(self, tool, **arguments):
        result = await self._call(tool, arguments)
        assert not result.is_error, result.content
        return {**result.structured_content, "text": result.content[0].text}

    async def refused(self, tool, **arguments):
        result = await self._call(tool, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture
def caller():
    return Caller


@pytest.fixture
def store(tmp_path):
    with closing(Database(tmp_path / "bookings.db")) as database:
        database.migrate()
        yield SqlBookingStore(database)
