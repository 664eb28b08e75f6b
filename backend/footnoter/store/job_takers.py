"""The processes that take jobs from the shared queues, and the embedding model of each."""

import sqlalchemy as sa

from footnoter.store.database import NOBODY, metadata
from footnoter.store.presence import leaseholders, processes

job_takers = sa.Table(
    "job_takers",
    metadata,
    sa.Column("process", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False, default=NOBODY),
    sa.Column("embedding_model", sa.String),
    sa.Column("since", sa.Double, nullable=False),
)

_NOW = sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)


def has(db: sa.Connection, process: str) -> bool:
    return db.scalar(sa.select(job_takers.c.process).filter_by(process=process)) is not None


def add(db: sa.Connection, process: str, embedding_model: str | None) -> None:
    db.execute(job_takers.delete().where(job_takers.c.process.not_in(sa.select(processes.c.id))))
    db.execute(job_takers.insert().values(process=process, embedding_model=embedding_model, since=_NOW))


def remove(db: sa.Connection, process: str) -> None:
    db.execute(job_takers.delete().filter_by(process=process))


def models(db: sa.Connection) -> list[str | None]:
    """One for each that is alive, the newest first."""
    query = sa.select(job_takers.c.embedding_model).where(job_takers.c.process.in_(leaseholders(db)))
    return list(db.scalars(query.order_by(job_takers.c.since.desc())))


def may_embed(db: sa.Connection, model: str | None) -> bool:
    """The newest process that has a model decides which the library uses, so that two never undo each other."""
    return db.dialect.name == "sqlite" or next(filter(None, models(db)), model) == model
