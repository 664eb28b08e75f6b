"""How much each owner may store: documents as uploaded, and workspace files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.users import not_signed_in
from footnoter.core.errors import FootnoterError
from footnoter.store import accounts as store
from footnoter.store.database import LOCAL_OWNER, Database
from footnoter.store.documents import documents


@dataclass(frozen=True)
class Quotas:
    config: AccountsConfig
    database: Database

    def used_bytes(self, db: Connection, owner: str) -> int:
        uploaded = db.scalar(sa.select(sa.func.sum(documents.c.size)).filter_by(owner=owner))
        return int(uploaded or 0) + sum(self.config.workspaces.sizes(owner).values())

    def require_owner(self, db: Connection, owner: str) -> None:
        """The account can't be removed until the transaction ends."""
        if self.config.on and store.locked(db, owner) is None and owner != LOCAL_OWNER:
            raise not_signed_in()

    def require_room(self, db: Connection, owner: str, size: int) -> None:
        """Call it in the transaction that stores the bytes, so that two writers can't share the same room."""
        # The account may have been removed while its upload was on the way.
        self.require_owner(db, owner)
        quota = self.config.quota_bytes
        if quota is not None and size > 0 and (used := self.used_bytes(db, owner)) + size > quota:
            raise FootnoterError(
                "quota_exceeded",
                f"This needs {size_in_words(size)}, and you have {size_in_words(max(0, quota - used))} left of "
                f"{size_in_words(quota)}. Delete a document, or ask the admin to raise FOOTNOTER_QUOTA_MB.",
            )

    @contextmanager
    def room(self, owner: str, size: int) -> Iterator[None]:
        """Surrounds the writing of a workspace file that grows by `size`."""
        if self.config.quota_bytes is None:
            yield
            return
        with self.database.writing() as db:
            self.require_room(db, owner, size)
            yield


def size_in_words(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size:,} bytes"
