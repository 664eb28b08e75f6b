"""Pages that were read in the background and are not yet part of their document."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa
from pydantic import TypeAdapter

from footnoter.core.documents import Problem
from footnoter.core.pages import Page
from footnoter.store.database import metadata
from footnoter.store.documents import DocumentRow, pages

page_drafts = sa.Table(
    "page_drafts",
    metadata,
    sa.Column("document_id", sa.String, sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("draft", sa.JSON, nullable=False),
)


@dataclass(frozen=True)
class Draft:
    # None leaves the stored page as it is.
    page: Page | None = None
    words: list[list[int | float]] | None = None
    # "skipped" is for a page that OCR was not run on.
    outcome: Literal["read", "unreadable", "skipped"] = "read"
    problem: Problem | None = None


_DRAFT = TypeAdapter(Draft)


def add(connection: sa.Connection, document: DocumentRow, drafts: dict[int, Draft]) -> None:
    shared = {"document_id": document.id, "owner": document.owner}
    rows = [shared | {"number": n, "draft": _DRAFT.dump_python(draft)} for n, draft in drafts.items()]
    connection.execute(page_drafts.insert(), rows)


def lacking(connection: sa.Connection, document_id: str, numbers: Sequence[int]) -> list[int]:
    """Those of the pages that have no draft."""
    query = sa.select(page_drafts.c.number).where(page_drafts.c.document_id == document_id)
    drafted = set(connection.scalars(query))
    return [number for number in numbers if number not in drafted]


def replace_text(connection: sa.Connection, document_id: str) -> bool:
    """Whether any draft is for a page that already has text, which an answer may be quoting."""
    same = (pages.c.document_id == page_drafts.c.document_id) & (pages.c.number == page_drafts.c.number)
    query = sa.select(page_drafts.c.number).join(pages, same).where(page_drafts.c.document_id == document_id)
    return connection.scalar(query.where(pages.c.text != "").limit(1)) is not None


def of_document(connection: sa.Connection, document_id: str) -> dict[int, Draft]:
    query = sa.select(page_drafts).where(page_drafts.c.document_id == document_id)
    return {row.number: _DRAFT.validate_python(row.draft) for row in connection.execute(query)}


def clear(connection: sa.Connection, document_id: str) -> None:
    connection.execute(page_drafts.delete().where(page_drafts.c.document_id == document_id))
