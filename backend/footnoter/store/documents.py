"""Rows for documents, their pages and their passages."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from footnoter.core.documents import DocumentStatus, Passage
from footnoter.core.pages import Cut, Page
from footnoter.store.database import metadata

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("sha256", sa.String, nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("media_type", sa.String, nullable=False),
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("pages", sa.Integer, nullable=False),
    sa.Column("characters", sa.Integer, nullable=False),
    sa.Column("uploaded_at", sa.Double, nullable=False),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("unreadable_pages", sa.JSON, nullable=False),
    sa.Column("pending_pages", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("layout_pages", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("skipped_pages", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("work_done", sa.Integer, nullable=False, server_default="0"),
    sa.Column("work_left", sa.Integer, nullable=False, server_default="0"),
    sa.Column("holds_vectors", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("outdated", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("warnings", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("error", sa.JSON),
    sa.Column("embedding_model", sa.String),
    sa.Column("embedding_problem", sa.Text),
    sa.Index("documents_by_content", "owner", "sha256", unique=True),
    sa.Index("documents_by_owner", "owner", "uploaded_at", "id"),
    sa.Index("documents_by_status", "status", "characters"),
    sa.Index("documents_by_model", "owner", "embedding_model", "id"),
)
pages = sa.Table(
    "pages",
    metadata,
    sa.Column("document_id", sa.String, sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    # The rest of a `Page`. Null for one stored before pages had structure.
    sa.Column("structure", sa.JSON),
    # Where each word stands, on a page that OCR read.
    sa.Column("words", sa.JSON),
)
passages = sa.Table(
    "passages",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("document_id", sa.String, sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("page", sa.Integer, nullable=False),
    sa.Column("start", sa.Integer, nullable=False),
    sa.Column("stop", sa.Integer, nullable=False),
    sa.Column("section", sa.Text, nullable=False, server_default=""),
    sa.Column("context", sa.Text, nullable=False, server_default=""),
    sa.Column("location", sa.Text),
    sa.Index("passages_by_document", "document_id"),
    sa.Index("passages_by_owner", "owner", "document_id", "id"),
    # Indexes in memory hold passage ids, so one must never be given out twice.
    sqlite_autoincrement=True,
)

_PAGE = TypeAdapter(Page)


@dataclass(frozen=True)
class DocumentRow:
    id: str
    owner: str
    sha256: str
    size: int
    media_type: str
    filename: str
    uploaded_at: float
    title: str = ""
    pages: int = 0
    characters: int = 0
    status: DocumentStatus = "reading"
    unreadable_pages: list[int] = field(default_factory=list)
    # Those that wait for OCR, wait for their layout, and were left because OCR was off.
    pending_pages: list[int] = field(default_factory=list)
    layout_pages: list[int] = field(default_factory=list)
    skipped_pages: list[int] = field(default_factory=list)
    work_done: int = 0
    work_left: int = 0
    # Its passages are about to change, so no vectors are built for now.
    holds_vectors: bool = False
    # It was read by an earlier release, and is to be read again.
    outdated: bool = False
    # What its reader had to leave out or guess.
    warnings: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None
    # Set once every passage has a vector from this model.
    embedding_model: str | None = None
    embedding_problem: str | None = None

    @property
    def is_pdf(self) -> bool:
        return self.media_type == "application/pdf"

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


def find(connection: sa.Connection, *conditions: Any, limit: int | None = None) -> list[DocumentRow]:
    """Oldest first."""
    query = sa.select(documents).where(*conditions).order_by(documents.c.uploaded_at, documents.c.id)
    return [DocumentRow(**row) for row in connection.execute(query.limit(limit)).mappings()]


def get(connection: sa.Connection, document_id: str) -> DocumentRow | None:
    return next(iter(find(connection, documents.c.id == document_id)), None)


def with_content(connection: sa.Connection, owner: str, sha256: str) -> DocumentRow | None:
    return next(iter(find(connection, documents.c.owner == owner, documents.c.sha256 == sha256)), None)


def of_owner(
    connection: sa.Connection, owner: str, after: tuple[float, str] | None = None, limit: int | None = None
) -> list[DocumentRow]:
    later = sa.tuple_(documents.c.uploaded_at, documents.c.id) > after if after else sa.true()
    return find(connection, documents.c.owner == owner, later, limit=limit)


# Passages may change only while nothing is embedding them.
MAY_CHANGE = documents.c.holds_vectors | (documents.c.status == "ready")


def with_skipped_pages(connection: sa.Connection) -> list[DocumentRow]:
    return find(connection, sa.func.json_array_length(documents.c.skipped_pages) > 0)


def hold_vectors(connection: sa.Connection, document_id: str) -> DocumentRow | None:
    """None if the document is gone, or its vectors are being built."""
    this = documents.c.id == document_id
    held = connection.execute(documents.update().where(this, MAY_CHANGE).values(holds_vectors=True))
    return get(connection, document_id) if held.rowcount else None


def reopen_for_model(connection: sa.Connection, model: str) -> set[str]:
    """Take back `ready` from documents without this model's vectors. Returns their owners."""
    stale = (documents.c.status == "ready") & documents.c.embedding_model.is_distinct_from(model)
    change = documents.update().where(stale).values(status="searchable", embedding_model=None)
    return set(connection.scalars(change.values(embedding_problem=None).returning(documents.c.owner)))


def insert(connection: sa.Connection, row: DocumentRow) -> None:
    connection.execute(documents.insert(), asdict(row))


def update(connection: sa.Connection, document_id: str, **values: Any) -> None:
    connection.execute(documents.update().where(documents.c.id == document_id).values(**values))


def delete(connection: sa.Connection, document_id: str) -> None:
    connection.execute(documents.delete().where(documents.c.id == document_id))


def _page_columns(page: Page) -> dict[str, Any]:
    return {"text": page.text, "structure": _PAGE.dump_python(page, exclude={"text"})}


def replace_page(connection: sa.Connection, document_id: str, number: int, page: Page, words: object) -> None:
    change = pages.update().where(pages.c.document_id == document_id, pages.c.number == number)
    connection.execute(change.values(words=words, **_page_columns(page)))


def insert_passages(connection: sa.Connection, document: DocumentRow, cuts: Sequence[Cut]) -> list[int]:
    """Returns their ids, in the order of `cuts`."""
    shared = {"document_id": document.id, "owner": document.owner}
    connection.execute(passages.insert(), [shared | vars(cut) | {"stop": cut.end} for cut in cuts])
    query = sa.select(passages.c.id).where(passages.c.document_id == document.id)
    return sorted(connection.scalars(query.order_by(passages.c.id.desc()).limit(len(cuts))))


def insert_text(
    connection: sa.Connection, document: DocumentRow, read: Sequence[Page], cuts: Sequence[Cut]
) -> list[int]:
    """Store the pages and passages. Returns the passages' ids, in the order of `cuts`."""
    shared = {"document_id": document.id, "owner": document.owner}
    rows = [shared | {"number": n} | _page_columns(page) for n, page in enumerate(read, 1)]
    connection.execute(pages.insert(), rows)
    return insert_passages(connection, document, cuts) if cuts else []


def cuts_of(connection: sa.Connection, document_id: str) -> dict[int, Cut]:
    """By passage id, and from the foot of a page upwards."""
    query = sa.select(passages).where(passages.c.document_id == document_id).order_by(passages.c.start.desc())
    rows = connection.execute(query)
    return {r.id: Cut(r.page, r.start, r.stop, r.section, r.context, r.location) for r in rows}


def as_page(fields: object) -> Page:
    return _PAGE.validate_python(fields)


def page(connection: sa.Connection, owner: str, document_id: str, number: int) -> Page | None:
    query = sa.select(pages.c.text, pages.c.structure).where(
        pages.c.owner == owner, pages.c.document_id == document_id, pages.c.number == number
    )
    row = connection.execute(query).first()
    return as_page({"text": row.text, **(row.structure or {})}) if row else None


def pages_of(connection: sa.Connection, document_id: str) -> list[Page]:
    query = sa.select(pages.c.text, pages.c.structure).where(pages.c.document_id == document_id)
    rows = connection.execute(query.order_by(pages.c.number))
    return [as_page({"text": row.text, **(row.structure or {})}) for row in rows]


def page_text(connection: sa.Connection, owner: str, document_id: str, number: int) -> str | None:
    query = sa.select(pages.c.text).where(
        pages.c.owner == owner, pages.c.document_id == document_id, pages.c.number == number
    )
    text: str | None = connection.scalar(query)
    return text


def page_edges(connection: sa.Connection, document_id: str, characters: int) -> Sequence[Any]:
    """Each page's number, printed label, and first and last characters."""
    text = pages.c.text
    foot = sa.func.length(text) - characters + 1
    query = sa.select(
        pages.c.number,
        sa.func.lower(pages.c.structure["label"].as_string()),
        sa.func.substr(text, 1, characters),
        sa.func.substr(text, sa.case((foot > 1, foot), else_=1)),
    )
    return connection.execute(query.where(pages.c.document_id == document_id)).all()


_PASSAGES = (
    sa.select(
        passages.c.id,
        passages.c.document_id,
        documents.c.filename,
        passages.c.page,
        passages.c.start,
        passages.c.stop,
        sa.func.substr(pages.c.text, passages.c.start + 1, passages.c.stop - passages.c.start),
        passages.c.context,
        passages.c.section,
        passages.c.location,
    )
    .select_from(passages)
    .join(documents, documents.c.id == passages.c.document_id)
    .join(pages, (pages.c.document_id == passages.c.document_id) & (pages.c.number == passages.c.page))
    .where(passages.c.owner == sa.bindparam("owner"))
)
_PASSAGES_OF = _PASSAGES.where(passages.c.document_id == sa.bindparam("document")).order_by(
    passages.c.page, passages.c.start
)
_PASSAGES_BY_ID = _PASSAGES.where(passages.c.id.in_(sa.bindparam("ids", expanding=True)))


def _passage(row: Sequence[Any]) -> Passage:
    return Passage(*row[1:-2], section=row[-2], location=row[-1])  # type: ignore[misc]


def passages_of(connection: sa.Connection, owner: str, document_id: str) -> list[Passage]:
    rows = connection.execute(_PASSAGES_OF, {"owner": owner, "document": document_id})
    return [_passage(row) for row in rows]


def passages_by_id(connection: sa.Connection, owner: str, ids: Sequence[int]) -> dict[int, Passage]:
    rows = connection.execute(_PASSAGES_BY_ID, {"owner": owner, "ids": list(ids)})
    return {row[0]: _passage(row) for row in rows}
