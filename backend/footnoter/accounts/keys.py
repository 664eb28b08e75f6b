"""API keys. Only a digest is stored, so a key is shown once."""

import secrets
import time
import uuid
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field
from sqlalchemy import Connection

from footnoter.accounts.credentials import digest
from footnoter.accounts.users import not_signed_in
from footnoter.core.errors import FootnoterError
from footnoter.core.results import Query
from footnoter.core.schema import Schema
from footnoter.store import accounts as store
from footnoter.store.accounts import api_keys

KEY_START = "fn_"
MOST_KEYS = 100
LONGEST_NAME = 100
_SHOWN_CHARACTERS = 9

KeyName = Annotated[Query, Field(max_length=LONGEST_NAME)]


class Key(Schema):
    id: str
    name: str
    prefix: str
    created_at: datetime
    last_used_at: datetime | None = Field(default=None, description="To the minute.")


class NewKey(Key):
    key: str = Field(description="Shown only this once.")


class KeyPage(Schema):
    keys: list[Key]
    next_cursor: str | None


def create(db: Connection, owner: str, name: str) -> NewKey:
    if store.locked(db, owner) is None:
        raise not_signed_in()
    if (db.scalar(sa.select(sa.func.count()).where(api_keys.c.owner == owner)) or 0) >= MOST_KEYS:
        raise FootnoterError("too_many_keys", f"An account may have {MOST_KEYS} keys. Revoke one first.")
    key = KEY_START + secrets.token_urlsafe(32)
    row = {
        "id": str(uuid.uuid4()),
        "name": name,
        "prefix": key[:_SHOWN_CHARACTERS],
        "created_at": time.time(),
    }
    db.execute(api_keys.insert().values(owner=owner, digest=digest(key), **row))
    return NewKey.model_validate(row | {"key": key})


def page(db: Connection, owner: str, limit: int, cursor: str | None) -> KeyPage:
    """Oldest first."""
    order = (api_keys.c.created_at, api_keys.c.id)
    query = api_keys.select().filter_by(owner=owner).order_by(*order).limit(limit + 1)
    rows = db.execute(query.where(sa.tuple_(*order) > _position(cursor)) if cursor else query).all()
    last = rows[limit - 1] if len(rows) > limit else None
    return KeyPage(
        keys=[Key.model_validate(row, from_attributes=True) for row in rows[:limit]],
        next_cursor=f"{last.created_at!r}_{last.id}" if last else None,
    )


def revoke(db: Connection, owner: str, id: str) -> None:
    if not (id.isprintable() and db.execute(api_keys.delete().filter_by(owner=owner, id=id)).rowcount):
        raise FootnoterError("unknown_key", f"There is no key {id[:100]!r}. GET /keys lists yours.")


def revoke_all(db: Connection, owner: str) -> None:
    db.execute(api_keys.delete().filter_by(owner=owner))


def _position(cursor: str) -> tuple[float, str]:
    moment, _, id = cursor.partition("_")
    try:
        return float(moment), str(uuid.UUID(id))
    except ValueError:
        raise FootnoterError("invalid_cursor", "Pass the `next_cursor` that GET /keys gave.") from None
