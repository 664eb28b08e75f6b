"""Users' tool scripts, each with the tools that it listed when it was tried."""

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from footnoter.store.database import metadata

custom_tools = sa.Table(
    "custom_tools",
    metadata,
    sa.Column("owner", sa.String, primary_key=True),
    sa.Column("tool_id", sa.String, primary_key=True),
    sa.Column("name", sa.String, nullable=False),
    sa.Column("code", sa.Text, nullable=False),
    sa.Column("listing", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
)
_ID = custom_tools.c.tool_id
# Built once, since every run reads it.
_LISTINGS = sa.select(_ID, custom_tools.c.listing).filter_by(owner=sa.bindparam("owner")).order_by(_ID)


def save(db: Connection, owner: str, tool_id: str, name: str, code: str, listing: str) -> None:
    delete(db, owner, tool_id)
    row = {"owner": owner, "tool_id": tool_id, "name": name, "code": code, "listing": listing}
    db.execute(custom_tools.insert().values(**row, created_at=time.time()))


def delete(db: Connection, owner: str, tool_id: str) -> bool:
    return bool(db.execute(custom_tools.delete().filter_by(owner=owner, tool_id=tool_id)).rowcount)


def listings(db: Connection, owner: str) -> dict[str, str]:
    return {row.tool_id: row.listing for row in db.execute(_LISTINGS, {"owner": owner})}


def code_of(db: Connection, owner: str, tool_id: str) -> str | None:
    code: str | None = db.scalar(sa.select(custom_tools.c.code).filter_by(owner=owner, tool_id=tool_id))
    return code


def page(db: Connection, owner: str, limit: int, after: str) -> Sequence[Row[Any]]:
    query = custom_tools.select().filter_by(owner=owner).where(after < _ID)
    return db.execute(query.order_by(_ID).limit(limit)).all()
