"""Simulated bookings, and the search results that may still be booked."""

import time
from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.core.bookings import Booking
from footnoter.core.model import JsonObject
from footnoter.store.database import Database, metadata

# For each owner and kind.
MAX_OFFERS = 600

bookings = sa.Table(
    "bookings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("code", sa.String, nullable=False),
    sa.Column("domain", sa.String, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Index("bookings_by_code", "owner", "code", unique=True),
)
offers = sa.Table(
    "offers",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("key", sa.String, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Index("offers_by_key", "owner", "kind", "key", unique=True),
)


class SqlBookingStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, owner: str, booking: Booking) -> None:
        insert = bookings.insert().values(
            owner=owner,
            code=booking.code,
            domain=booking.domain,
            created_at=time.time(),
            details=booking.details,
        )
        await self._database.write(lambda db: db.execute(insert))

    async def bookings(self, owner: str, domain: str) -> list[Booking]:
        query = bookings.select().filter_by(owner=owner, domain=domain).order_by(bookings.c.id)
        rows = await self._database.read(lambda db: db.execute(query).all())
        return [Booking(row.code, row.domain, row.details) for row in rows]

    async def remember_offers(self, owner: str, kind: str, offers: Mapping[str, JsonObject]) -> None:
        await self._database.write(lambda db: _replace_offers(db, owner, kind, offers))

    async def offers(self, owner: str, kind: str) -> dict[str, JsonObject]:
        query = offers.select().filter_by(owner=owner, kind=kind).order_by(offers.c.id)
        return await self._database.read(lambda db: {row.key: row.details for row in db.execute(query)})


def _replace_offers(db: Connection, owner: str, kind: str, found: Mapping[str, JsonObject]) -> None:
    theirs = sa.and_(offers.c.owner == owner, offers.c.kind == kind)
    db.execute(offers.delete().where(theirs, offers.c.key.in_(list(found))))
    for key, details in found.items():
        db.execute(offers.insert().values(owner=owner, kind=kind, key=key, details=details))
    newest = sa.select(offers.c.id).where(theirs).order_by(offers.c.id.desc()).limit(MAX_OFFERS)
    db.execute(offers.delete().where(theirs, offers.c.id.not_in(newest)))
