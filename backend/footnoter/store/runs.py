"""Conversations, runs and event logs. Bodies are JSON text that `footnoter.runs` gives meaning to."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from footnoter.store.database import metadata
from footnoter.store.documents import documents

# The version of the JSON in `runs.request`, `runs.result` and `run_events.body`.
FORMAT = 1

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("updated_at", sa.Double, nullable=False),
    sa.Index("conversations_by_owner", "owner", "updated_at"),
)
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column(
        "conversation_id", sa.String, sa.ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("format", sa.Integer, nullable=False),
    sa.Column("restarts", sa.Integer, nullable=False),
    sa.Column("request", sa.Text, nullable=False),
    sa.Column("result", sa.Text),
    # The process that works on it, and its token for writing. A running run with neither is free to take.
    sa.Column("holder", sa.String),
    sa.Column("claim", sa.String),
    # Whether a process other than the holder has followed it, and so wants notices.
    sa.Column("followed", sa.Boolean, nullable=False, server_default=sa.false()),
    # Whether it was paused in a backup that this library was restored from.
    sa.Column("restored", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index("runs_by_conversation", "conversation_id", "created_at"),
    sa.Index("runs_by_status", "status"),
)
run_events = sa.Table(
    "run_events",
    metadata,
    sa.Column("run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("body", sa.Text, nullable=False),
)
run_documents = sa.Table(
    "run_documents",
    metadata,
    sa.Column("run_id", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("document_id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Index("run_documents_by_document", "document_id"),
)

# Built once, since every run uses them, and building a statement takes longer than running it.
_ADD_CONVERSATION, _ADD_RUN, _ADD_EVENT = conversations.insert(), runs.insert(), run_events.insert()
_ADD_LINK = run_documents.insert()
_UPDATE_RUN = runs.update().where(runs.c.id == sa.bindparam("run"))
_EXISTING = sa.select(documents.c.id).where(documents.c.id.in_(sa.bindparam("ids", expanding=True)))
_COUNT_RUNS = sa.select(sa.func.count()).where(runs.c.conversation_id == sa.bindparam("id"))
_LAST_SEQ = sa.select(sa.func.max(run_events.c.seq)).where(run_events.c.run_id == runs.c.id).scalar_subquery()
_HEAD = sa.select(runs.c.claim, runs.c.followed, _LAST_SEQ.label("seq")).filter_by(id=sa.bindparam("id"))
# SQLite limits how deep an expression may be.
_RUNS_PER_QUERY = 250

AnyRow = Row[*tuple[Any, ...]]


def find_conversation(db: Connection, owner: str, id: str) -> AnyRow | None:
    return db.execute(conversations.select().filter_by(owner=owner, id=id)).first()


def list_conversations(
    db: Connection, owner: str, limit: int, before: tuple[float, str] | None
) -> Sequence[AnyRow]:
    order = (conversations.c.updated_at, conversations.c.id)
    query = conversations.select().filter_by(owner=owner).order_by(*(column.desc() for column in order))
    if before:
        query = query.where(sa.tuple_(*order) < before)
    return db.execute(query.limit(limit)).all()


def add_conversation(db: Connection, owner: str, id: str, title: str) -> None:
    now = time.time()
    db.execute(
        _ADD_CONVERSATION,
        {"id": id, "owner": owner, "title": title, "created_at": now, "updated_at": now},
    )


def update_conversation(db: Connection, owner: str, id: str, **values: object) -> bool:
    return db.execute(conversations.update().filter_by(owner=owner, id=id).values(values)).rowcount > 0


def delete_conversation(db: Connection, owner: str, id: str) -> bool:
    return db.execute(conversations.delete().filter_by(owner=owner, id=id)).rowcount > 0


def add_run(db: Connection, owner: str, id: str, conversation_id: str, request: str, **claim: str) -> None:
    row = {"id": id, "owner": owner, "conversation_id": conversation_id, "request": request} | claim
    db.execute(
        _ADD_RUN, row | {"created_at": time.time(), "status": "running", "format": FORMAT, "restarts": 0}
    )


def update_run(db: Connection, id: str, **values: object) -> None:
    db.execute(_UPDATE_RUN, {"run": id, **values})


def find_run(db: Connection, owner: str, id: str) -> AnyRow | None:
    return db.execute(runs.select().filter_by(owner=owner, id=id)).first()


def runs_of(db: Connection, conversation_id: str, latest: int | None = None) -> list[AnyRow]:
    """Oldest first."""
    query = runs.select().filter_by(conversation_id=conversation_id).order_by(runs.c.created_at.desc())
    return list(reversed(db.execute(query.limit(latest)).all()))


def unfinished_runs(db: Connection, **where: str) -> Sequence[AnyRow]:
    """Without their bodies, since this is polled."""
    query = sa.select(runs.c.id, runs.c.owner, runs.c.conversation_id, runs.c.holder, runs.c.claim)
    return db.execute(query.filter_by(status="running", **where).order_by(runs.c.created_at)).all()


def release_runs(db: Connection, holder: str) -> bool:
    held = runs.update().filter_by(status="running", holder=holder)
    return db.execute(held.values(holder=None, claim=None)).rowcount > 0


def head_of(db: Connection, id: str) -> AnyRow | None:
    """The run's `claim` and `followed`, and the `seq` of its last event."""
    return db.execute(_HEAD, {"id": id}).first()


def add_events(db: Connection, owner: str, run_id: str, bodies: Sequence[tuple[int, str]]) -> None:
    if bodies:
        db.execute(_ADD_EVENT, [{"owner": owner, "run_id": run_id, "seq": n, "body": b} for n, b in bodies])


def events_of(db: Connection, run_id: str, after: int = 0) -> Sequence[str]:
    query = sa.select(run_events.c.body).where(run_events.c.run_id == run_id, run_events.c.seq > after)
    return db.scalars(query.order_by(run_events.c.seq)).all()


def events_after(db: Connection, cursors: Mapping[str, int]) -> Iterator[AnyRow]:
    """The `run_id` and `body` of each run's events after its cursor, in order."""
    newer = [(run_events.c.run_id == id) & (run_events.c.seq > seq) for id, seq in cursors.items()]
    query = sa.select(run_events.c.run_id, run_events.c.body).order_by(run_events.c.seq)
    for start in range(0, len(newer), _RUNS_PER_QUERY):
        yield from db.execute(query.where(sa.or_(*newer[start : start + _RUNS_PER_QUERY])))


def rewrite_events(db: Connection, run_id: str, rewrite: Callable[[str], str]) -> None:
    for event in db.execute(run_events.select().filter_by(run_id=run_id)).all():
        if (body := rewrite(event.body)) != event.body:
            db.execute(run_events.update().filter_by(run_id=run_id, seq=event.seq).values(body=body))


def delete_event(db: Connection, run_id: str, seq: int) -> None:
    db.execute(run_events.delete().filter_by(run_id=run_id, seq=seq))


def delete_events(db: Connection, run_id: str) -> None:
    db.execute(run_events.delete().filter_by(run_id=run_id))


def link_documents(db: Connection, owner: str, run_id: str, document_ids: Collection[str]) -> bool:
    """Links none, and returns False, if one of them no longer exists."""
    if not document_ids:
        return True
    existing = db.scalars(_EXISTING, {"ids": list(document_ids)}).all()
    if len(existing) < len(document_ids):
        return False
    db.execute(_ADD_LINK, [{"owner": owner, "run_id": run_id, "document_id": id} for id in existing])
    return True


def runs_quoting(db: Connection, document_id: str) -> Sequence[AnyRow]:
    query = runs.select().join(run_documents).where(run_documents.c.document_id == document_id)
    return db.execute(query).all()


def unlink_document(db: Connection, document_id: str) -> Sequence[AnyRow]:
    """Returns the runs that quoted it."""
    linked = runs_quoting(db, document_id)
    db.execute(run_documents.delete().filter_by(document_id=document_id))
    return linked


def delete_runs(db: Connection, conversation_id: str) -> None:
    db.execute(runs.delete().filter_by(conversation_id=conversation_id))


def count_runs(db: Connection, conversation_id: str) -> int:
    count: int = db.execute(_COUNT_RUNS, {"id": conversation_id}).scalar_one()
    return count


def owner_of_conversation(db: Connection, id: str) -> str | None:
    owner: str | None = db.scalar(sa.select(conversations.c.owner).filter_by(id=id))
    return owner
