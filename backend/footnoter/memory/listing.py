"""What is remembered, as its owner sees it."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import Field
from sqlalchemy import Connection

from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema
from footnoter.store import memories as store

Kind = Literal["fact", "turn"]


class Memory(Schema):
    id: str
    kind: Kind
    text: str = Field(description="Your own words: a fact that you stated, or a request that you made.")
    conversation_id: str
    created_at: datetime


class MemoryPage(Schema):
    memories: list[Memory]
    next_cursor: str | None


def page_of(db: Connection, owner: str, kind: Kind | None, limit: int, cursor: str | None) -> MemoryPage:
    """Newest first."""
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 10):
        raise FootnoterError("invalid_cursor", "Pass the `next_cursor` of the previous page, unchanged.")
    where: dict[str, str] = {"kind": kind} if kind else {}
    rows = store.newest(db, owner, limit + 1, int(cursor) if cursor else None, **where)
    return MemoryPage(
        memories=[
            Memory(
                id=row.id,
                kind=row.kind,
                text=row.text,
                conversation_id=row.conversation_id,
                created_at=datetime.fromtimestamp(row.created_at, UTC),
            )
            for row in rows[:limit]
        ],
        next_cursor=str(rows[limit - 1].number) if len(rows) > limit else None,
    )
