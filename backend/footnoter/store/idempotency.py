"""The keys that runs were started with."""

import time

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.store.database import metadata
from footnoter.store.runs import AnyRow

LIFETIME_HOURS = 24

keys = sa.Table(
    "idempotency_keys",
    metadata,
    sa.Column("owner", sa.String, primary_key=True),
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("fingerprint", sa.String, nullable=False),
    sa.Column("run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Index("idempotency_keys_by_run", "run_id"),
    sa.Index("idempotency_keys_by_age", "owner", "created_at"),
)


def find(db: Connection, owner: str, key: str) -> AnyRow | None:
    return db.execute(keys.select().filter_by(owner=owner, key=key).where(~_expired())).first()


def add(db: Connection, owner: str, key: str, fingerprint: str, run_id: str) -> None:
    db.execute(keys.delete().filter_by(owner=owner).where(_expired()))
    row = {"owner": owner, "key": key, "fingerprint": fingerprint, "run_id": run_id}
    db.execute(keys.insert(), row | {"created_at": time.time()})


def _expired() -> sa.ColumnElement[bool]:
    return keys.c.created_at < time.time() - LIFETIME_HOURS * 3600
