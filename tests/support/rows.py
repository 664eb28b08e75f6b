"""Documents put straight into the database."""

from footnoter.core.pages import Cut, Page
from footnoter.store import documents, keywords, vectors


def add_document(db, id, texts, owner="local", model=None, embedded=None):
    """Each text is a page of one passage. Returns the passages' ids."""
    row = documents.DocumentRow(id, owner, id, 1, "application/pdf", f"{id}.pdf", 0.0, embedding_model=model)
    documents.insert(db, row)
    cuts = [Cut(page, 0, len(text)) for page, text in enumerate(texts, 1)]
    ids = documents.insert_text(db, row, list(map(Page, texts)), cuts)
    keywords.add(db, owner, zip(ids, cuts, texts, strict=True))
    if model:
        vectors.put(db, owner, model, ids, embedded)
    return ids
