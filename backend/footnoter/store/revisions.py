"""Changes a stored document's passages. Those that stay the same keep their ids, keywords and vectors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from footnoter.core.pages import Cut, Page
from footnoter.store import documents as stored
from footnoter.store import keywords
from footnoter.store.documents import DocumentRow, passages


@dataclass(frozen=True)
class Revision:
    added: list[Cut]
    removed: list[int]
    # The same words at another offset of their page, by id.
    moved: dict[int, Cut]


def plan(
    connection: sa.Connection, document_id: str, old: Sequence[Page], new: Sequence[Page], cuts: Sequence[Cut]
) -> Revision:
    def content(pages: Sequence[Page], cut: Cut) -> tuple[Cut, str]:
        return replace(cut, start=0, end=0), pages[cut.page - 1].text[cut.start : cut.end]

    unmatched: dict[tuple[Cut, str], list[tuple[int, Cut]]] = defaultdict(list)
    for passage_id, cut in stored.cuts_of(connection, document_id).items():
        unmatched[content(old, cut)].append((passage_id, cut))
    added, moved = [], {}
    for cut in cuts:
        if same := unmatched.get(content(new, cut)):
            passage_id, before = same.pop()
            if before != cut:
                moved[passage_id] = cut
        else:
            added.append(cut)
    return Revision(added, [passage_id for left in unmatched.values() for passage_id, _ in left], moved)


def apply(
    connection: sa.Connection, document: DocumentRow, pages: Sequence[Page], revision: Revision
) -> None:
    this = passages.c.id == sa.bindparam("passage")
    if revision.removed:
        # Unlike `keywords.remove`, this does not rewrite the index. Deleting the document still does.
        removed = [{"passage": passage_id} for passage_id in revision.removed]
        connection.execute(sa.text("DELETE FROM passage_words WHERE rowid = :passage"), removed)
        connection.execute(passages.delete().where(this), removed)
    if revision.moved:
        moved = [{"passage": n, "start": cut.start, "stop": cut.end} for n, cut in revision.moved.items()]
        connection.execute(passages.update().where(this), moved)
    if cuts := revision.added:
        ids = stored.insert_passages(connection, document, cuts)
        texts = (pages[cut.page - 1].text[cut.start : cut.end] for cut in cuts)
        keywords.add(connection, document.owner, zip(ids, cuts, texts, strict=True))
