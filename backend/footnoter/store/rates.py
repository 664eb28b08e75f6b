"""Rate limits, by the generic cell rate algorithm: one row and one statement for each."""

import time
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.store.database import insert_or, metadata

rate_limits = sa.Table(
    "rate_limits",
    metadata,
    sa.Column("owner", sa.String, primary_key=True),
    sa.Column("name", sa.String, primary_key=True),
    # When the whole allowance is back. Each use moves it on by one interval.
    sa.Column("rested_at", sa.Double, nullable=False),
    sa.Index("rate_limits_by_rest", "rested_at"),
)

# Sums of intervals carry rounding errors.
_TOLERANCE_SECONDS = 0.001


@dataclass(frozen=True)
class Rate:
    """`count` uses at once, which come back evenly over `seconds`."""

    owner: str
    name: str
    count: int
    seconds: float

    @property
    def interval(self) -> float:
        return self.seconds / self.count

    def latest_rest(self, now: float) -> float:
        """The latest `rested_at` that leaves room for another use."""
        return now + self.seconds - self.interval + _TOLERANCE_SECONDS


def clock(db: Connection) -> float:
    """Postgres's own, since the clocks of the machines that share it differ."""
    if db.dialect.name == "sqlite":
        return time.time()
    return float(db.execute(sa.select(sa.extract("epoch", sa.func.clock_timestamp()))).scalar_one())


def take(db: Connection, rate: Rate, now: float) -> bool:
    rested_at = rate_limits.c.rested_at
    insert = insert_or(db, rate_limits).values(
        owner=rate.owner, name=rate.name, rested_at=now + rate.interval
    )
    upsert = insert.on_conflict_do_update(
        index_elements=["owner", "name"],
        set_={"rested_at": sa.case((rested_at > now, rested_at), else_=now) + rate.interval},
        where=rested_at <= rate.latest_rest(now),
    )
    return db.scalar(upsert.returning(rested_at)) is not None


def give_back(db: Connection, rate: Rate) -> None:
    this = rate_limits.update().filter_by(owner=rate.owner, name=rate.name)
    db.execute(this.values(rested_at=rate_limits.c.rested_at - rate.interval))


def seconds_to_wait(db: Connection, rate: Rate, now: float) -> float:
    rested_at = db.scalar(sa.select(rate_limits.c.rested_at).filter_by(owner=rate.owner, name=rate.name))
    return max(0.0, float(rested_at or 0) - rate.latest_rest(now))


def drop_rested(db: Connection, now: float) -> None:
    db.execute(rate_limits.delete().where(rate_limits.c.rested_at < now))
