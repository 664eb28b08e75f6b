"""Memory as the server and the runs use it."""

import asyncio

from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.memory.forgetting import forget
from footnoter.memory.listing import Kind, MemoryPage, page_of
from footnoter.store import memories as store
from footnoter.store.database import Database


class MemoryService:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(self, owner: str, kind: Kind | None, limit: int, cursor: str | None) -> MemoryPage:
        return await self._database.read(lambda db: page_of(db, owner, kind, limit, cursor))

    async def delete(self, owner: str, **where: str) -> None:
        def remove(db: Connection) -> list[str]:
            rows = store.newest(db, owner, None, None, **where)
            if "id" in where and not rows:
                raise FootnoterError("unknown_memory", "Nothing is remembered under that id.")
            return forget(db, owner, rows)

        await self._database.write(remove)
        await asyncio.to_thread(self._database.erase_deleted)
