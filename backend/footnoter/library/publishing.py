"""Makes pages that were read in the background part of their document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from footnoter.core.pages import Page
from footnoter.library.backlog import backlog, no_text
from footnoter.library.catalog import Catalog
from footnoter.library.passages import cut_passages
from footnoter.store import documents as stored
from footnoter.store import drafts, revisions
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow
from footnoter.store.drafts import Draft
from footnoter.store.vectors import VectorIndex

# Told of a document's id and the new text of its pages, by number, in the transaction that replaces them.
OnRevise = Callable[[Connection, str, Mapping[int, str]], object]


@dataclass(frozen=True)
class Publisher:
    database: Database
    catalog: Catalog
    vectors: VectorIndex
    on_revise: OnRevise | None = None

    def publish(self, seen: DocumentRow, reread: Sequence[Page] = ()) -> None:
        """Take in the drafts, or every page afresh.

        Does nothing while the document's vectors are built, or if another process has changed it since `seen`.
        """
        with self.database.writing() as connection:
            unchanged = stored.get(connection, seen.id) == seen
            row = stored.hold_vectors(connection, seen.id) if unchanged else None
        if row is None:
            return
        with self.database.reading() as connection:
            old = stored.pages_of(connection, row.id)
            changes = {n: Draft(page) for n, page in enumerate(reread, 1)} or drafts.of_document(
                connection, row.id
            )
            new = [
                (changes[n].page or replace(page, needs=None)) if n in changes else page
                for n, page in enumerate(old, 1)
            ]
            cuts = cut_passages(new)
            revision = revisions.plan(connection, row.id, old, new, cuts)
        fields = _fields(row, new, changes, has_passages=bool(cuts))
        if revision.added or revision.removed or fields["work_left"]:
            row = self._without_vectors(row)
            fields.setdefault("status", "searchable")
        with self.database.writing() as connection:
            if stored.get(connection, row.id) != row:
                return
            for number, draft in changes.items():
                stored.replace_page(connection, row.id, number, new[number - 1], draft.words)
            revisions.apply(connection, row, new, revision)
            reworded = {n: new[n - 1].text for n in changes if old[n - 1].text not in ("", new[n - 1].text)}
            if reworded and self.on_revise:
                self.on_revise(connection, row.id, reworded)
            drafts.clear(connection, row.id)
            stored.update(connection, row.id, **fields)
        self.catalog.changed(row.owner, row.id)

    def _without_vectors(self, row: DocumentRow) -> DocumentRow:
        """SQLite's index rereads a document's vectors only after it has seen the document without them."""
        if row.embedding_model:
            with self.database.writing() as connection:
                if stored.get(connection, row.id) == row:
                    stored.update(connection, row.id, embedding_model=None)
            if not self.database.is_shared:
                self.vectors.invalidate(row.owner)
                self.vectors.matrix(row.owner, row.embedding_model)
        return replace(row, embedding_model=None)


def _fields(
    row: DocumentRow, pages: Sequence[Page], changes: Mapping[int, Draft], has_passages: bool
) -> dict[str, Any]:
    def untouched(numbers: Sequence[int]) -> set[int]:
        return {n for n in numbers if n not in changes}

    ocr = untouched(row.pending_pages) | {n for n in changes if pages[n - 1].needs == "ocr"}
    layout = untouched(row.layout_pages) | {n for n in changes if pages[n - 1].needs == "layout"}
    skipped = untouched(row.skipped_pages) | {n for n, d in changes.items() if d.outcome == "skipped"}
    unreadable = {n for n, draft in changes.items() if draft.outcome == "unreadable" or not pages[n - 1].text}
    fields = backlog(sorted(ocr), sorted(layout), row.work_done) | {
        "outdated": False,
        "characters": sum(len(page.text) for page in pages),
        "skipped_pages": sorted(skipped),
        "unreadable_pages": sorted(untouched(row.unreadable_pages) | (unreadable - ocr - layout - skipped)),
    }
    if not row.title and pages and pages[0].headings:
        fields["title"] = pages[0].headings[0].title
    if not (has_passages or ocr or layout):
        problem = next((draft.problem for draft in changes.values() if draft.problem), None)
        cause = problem or no_text(row, bool(skipped))
        fields |= {"status": "failed", "error": {"code": cause.code, "detail": cause.detail}}
    return fields
