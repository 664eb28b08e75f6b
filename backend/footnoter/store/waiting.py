"""The documents that wait for a job, as ids with priorities. The least work comes first."""

from typing import Any

import sqlalchemy as sa

from footnoter.store.documents import MAY_CHANGE, DocumentRow, documents
from footnoter.store.runs import run_documents, runs

_PAGE = 200


def _first(connection: sa.Connection, condition: Any, priority: Any) -> list[tuple[str, int]]:
    query = sa.select(documents.c.id, priority).where(condition).order_by(priority).limit(_PAGE)
    return [(document_id, value) for document_id, value in connection.execute(query)]


def to_read(connection: sa.Connection) -> list[tuple[str, int]]:
    return _first(connection, documents.c.status == "reading", documents.c.size)


def wants_vectors(row: DocumentRow) -> bool:
    return row.status == "searchable" and not row.holds_vectors


def to_embed(connection: sa.Connection) -> list[tuple[str, int]]:
    wanting = (documents.c.status == "searchable") & ~documents.c.holds_vectors
    return _first(connection, wanting, documents.c.characters)


def to_finish(connection: sa.Connection) -> list[tuple[str, int]]:
    """Those with background reading left, or else an outdated one."""
    unfinished = _first(connection, documents.c.work_done + documents.c.work_left > 0, documents.c.work_left)
    # Outdated ones go one at a time, so that a whole library is never without its vectors.
    if unfinished or to_embed(connection):
        return unfinished
    unread = sa.func.json_array_length(documents.c.unreadable_pages) > 0
    query = sa.select(documents.c.id).where(documents.c.outdated & MAY_CHANGE)
    found = connection.scalar(query.order_by(unread.desc(), documents.c.pages, documents.c.id).limit(1))
    return [(found, 0)] if found else []


def is_being_quoted(connection: sa.Connection, document_id: str) -> bool:
    """Whether a run that is under way, in any process, has taken evidence from the document."""
    quoting = sa.select(runs.c.id).join(run_documents).where(run_documents.c.document_id == document_id)
    return connection.scalar(quoting.where(runs.c.status == "running").limit(1)) is not None
