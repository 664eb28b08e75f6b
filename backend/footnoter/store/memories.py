"""Remembered facts and turns, the runs that drew on them, and summaries of conversations."""

import time
import uuid
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.core.model import Vectors
from footnoter.store import keywords, vectors
from footnoter.store.database import metadata
from footnoter.store.runs import AnyRow, runs
from footnoter.store.values import among
from footnoter.store.vector_column import VECTOR, pack

memories = sa.Table(
    "memories",
    metadata,
    # The row's number in the keyword index.
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.String, nullable=False, unique=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("value", sa.Text, nullable=False),
    # No cascade, which would leave the words in the keyword index.
    sa.Column("conversation_id", sa.String, nullable=False),
    # The run is gone once its conversation has been cleared.
    sa.Column("run_id", sa.String, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("model", sa.String),
    sa.Column("vector", VECTOR),
    sa.Index("memories_by_owner", "owner", "kind", "number"),
    sqlite_autoincrement=True,
)
# The runs that stated a memory or were shown it. A row outlives its memory, and then marks a run that
# must stay out of prompts.
memory_uses = sa.Table(
    "memory_uses",
    metadata,
    sa.Column("run_id", sa.String, primary_key=True),
    sa.Column("memory_id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Index("memory_uses_by_memory", "memory_id"),
)
summaries = sa.Table(
    "summaries",
    metadata,
    sa.Column(
        "conversation_id", sa.String, sa.ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("lines", sa.JSON, nullable=False),
)
_WITHOUT_VECTOR = sa.select(*(column for column in memories.c if column.name != "vector"))
# Every run uses these, and building a statement takes longer than running it.
_ADD = memories.insert().returning(memories.c.number)
_BEYOND = (
    sa.select(memories.c.number, memories.c.id)
    .filter_by(owner=sa.bindparam("owner"), kind=sa.bindparam("kind"))
    .order_by(memories.c.number.desc())
    .offset(sa.bindparam("most"))
)


@cache
def _newest_by(*columns: str) -> sa.Select[*tuple[Any, ...]]:
    equal: dict[str, Any] = {name: sa.bindparam(name) for name in ("owner", *columns)}
    return _WITHOUT_VECTOR.filter_by(**equal).order_by(memories.c.number.desc())


@cache
def _without_vectors_by(*columns: str) -> sa.Select[int, str]:
    query = _newest_by(*columns).where(memories.c.model.is_distinct_from(sa.bindparam("model")))
    return query.with_only_columns(memories.c.number, memories.c.text).limit(sa.bindparam("limit"))


def add(db: Connection, owner: str, indexed: str, **values: str) -> str:
    """`indexed` is the text that finds it."""
    id = str(uuid.uuid4())
    row = {"id": id, "owner": owner, "created_at": time.time(), "subject": "", "value": ""} | values
    number = db.execute(_ADD, row).scalar_one()
    keywords.add_memory(db, number, indexed)
    return id


def newest(
    db: Connection, owner: str, limit: int | None = None, before: int | None = None, **where: str
) -> Sequence[AnyRow]:
    query = _newest_by(*where)
    if before is not None:
        query = query.where(memories.c.number < before)
    return db.execute(query if limit is None else query.limit(limit), {"owner": owner, **where}).all()


def beyond(db: Connection, owner: str, kind: str, most: int) -> Sequence[AnyRow]:
    """The oldest, where there are more than `most`."""
    return db.execute(_BEYOND, {"owner": owner, "kind": kind, "most": most}).all()


def remove(db: Connection, rows: Sequence[AnyRow], erase: bool = True) -> None:
    if numbers := [row.number for row in rows]:
        db.execute(memories.delete().where(among(db, memories.c.number, numbers)))
        keywords.remove_memories(db, numbers, erase)


def without_vectors(db: Connection, owner: str, model: str, limit: int, **where: str) -> Sequence[AnyRow]:
    values = {"owner": owner, "model": model, "limit": limit, **where}
    return db.execute(_without_vectors_by(*where), values).all()


def put_vectors(db: Connection, model: str, rows: Sequence[AnyRow], embedded: Vectors) -> None:
    for row, vector in zip(rows, embedded, strict=True):
        db.execute(memories.update().filter_by(number=row.number).values(model=model, vector=pack(vector)))


def compare(
    db: Connection, numbers: Sequence[int], model: str | None, query: Vectors
) -> vectors.Similarities:
    """With those of them that have a vector from this model."""
    rows = sa.select(memories.c.number, memories.c.vector).where(memories.c.model == (model or ""))
    return vectors.compare(db, rows.where(among(db, memories.c.number, numbers)), query)


def link(db: Connection, owner: str, run_id: str, ids: Collection[str]) -> None:
    known = db.scalars(sa.select(memory_uses.c.memory_id).filter_by(run_id=run_id))
    if new := set(ids).difference(known):
        db.execute(memory_uses.insert(), [{"owner": owner, "run_id": run_id, "memory_id": id} for id in new])


def unlink(db: Connection, ids: Collection[str]) -> None:
    db.execute(memory_uses.delete().where(among(db, memory_uses.c.memory_id, ids)))


def runs_using(db: Connection, ids: Collection[str]) -> list[str]:
    return list(
        db.scalars(sa.select(memory_uses.c.run_id).where(among(db, memory_uses.c.memory_id, ids)).distinct())
    )


def turns_using(db: Connection, owner: str, ids: Collection[str]) -> Sequence[AnyRow]:
    using = sa.select(memory_uses.c.run_id).where(among(db, memory_uses.c.memory_id, ids))
    query = _WITHOUT_VECTOR.filter_by(owner=owner, kind="turn").where(memories.c.run_id.in_(using))
    return db.execute(query).all()


def conversations_using(db: Connection, ids: Collection[str]) -> list[str]:
    using = sa.select(memory_uses.c.run_id).where(among(db, memory_uses.c.memory_id, ids))
    return list(db.scalars(sa.select(runs.c.conversation_id).where(runs.c.id.in_(using)).distinct()))


def withheld_runs(db: Connection, conversation_id: str) -> set[str]:
    """Those that hold something since forgotten."""
    is_kept = sa.exists().where(memories.c.id == memory_uses.c.memory_id)
    query = sa.select(runs.c.id).join(memory_uses, memory_uses.c.run_id == runs.c.id)
    return set(db.scalars(query.where(runs.c.conversation_id == conversation_id, ~is_kept)))


def is_withheld(db: Connection, run_id: str) -> bool:
    is_kept = sa.exists().where(memories.c.id == memory_uses.c.memory_id)
    return db.execute(memory_uses.select().filter_by(run_id=run_id).where(~is_kept)).first() is not None


def drop_idle_links(db: Connection, owner: str) -> None:
    """Those with neither a run to withhold nor a turn to remove."""
    has_run = sa.exists().where(runs.c.id == memory_uses.c.run_id)
    remembered = sa.select(memories.c.run_id).filter_by(owner=owner, kind="turn")
    idle = ~has_run & memory_uses.c.run_id.not_in(remembered)
    db.execute(memory_uses.delete().filter_by(owner=owner).where(idle))


def summary_of(db: Connection, conversation_id: str) -> list[dict[str, Any]]:
    return db.scalar(sa.select(summaries.c.lines).filter_by(conversation_id=conversation_id)) or []


def put_summary(db: Connection, owner: str, conversation_id: str, lines: list[dict[str, Any]]) -> None:
    drop_summaries(db, [conversation_id])
    db.execute(summaries.insert(), {"owner": owner, "conversation_id": conversation_id, "lines": lines})


def drop_summaries(db: Connection, conversation_ids: Collection[str]) -> None:
    db.execute(summaries.delete().where(among(db, summaries.c.conversation_id, conversation_ids)))
