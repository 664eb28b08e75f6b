"""The tool servers that are the admins' until granted."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from footnoter.store import accounts as store
from footnoter.store.database import Database


@dataclass(frozen=True)
class StoredGrants:
    """Read afresh each time, since `footnoter users` changes them from another process."""

    database: Database
    restricted: frozenset[str]

    async def withheld(self, owner: str) -> Collection[str]:
        def read(db: Connection) -> Collection[str]:
            account = store.of_owner(db, owner)
            return () if account and account.admin else self.restricted - store.granted(db, owner)

        return await self.database.read(read)
