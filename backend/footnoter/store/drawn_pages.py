"""What it takes to find a quote on its page, in one query, since every citation needs it."""

from typing import NamedTuple

import sqlalchemy as sa

from footnoter.store.documents import documents, pages

_DRAWN = (
    sa.select(pages.c.text, pages.c.words, documents.c.media_type)
    .join_from(pages, documents)
    .where(pages.c.owner == sa.bindparam("owner"), pages.c.document_id == sa.bindparam("document"))
    .where(pages.c.number == sa.bindparam("number"))
)


class DrawnPage(NamedTuple):
    text: str
    # Where each word stands, if OCR read the page.
    words: list[list[float]]
    is_pdf: bool


def drawn_page(db: sa.Connection, owner: str, document_id: str, number: int) -> DrawnPage | None:
    row = db.execute(_DRAWN, {"owner": owner, "document": document_id, "number": number}).first()
    return DrawnPage(row.text, row.words or [], row.media_type == "application/pdf") if row else None
