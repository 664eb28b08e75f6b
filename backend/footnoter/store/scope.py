"""The passages that one search ranks, as arrays with an entry for each."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from footnoter.store.documents import passages
from footnoter.store.values import among, among_given

Integers = NDArray[np.int64]

_REMEMBERED = 64


@dataclass(frozen=True)
class Scope:
    document_ids: list[str]
    # In rising order.
    ids: Integers
    # Indexes into `document_ids`.
    documents: Integers
    page_numbers: Integers
    # Counts from 0 over the pages of all the documents, leaving out those without text.
    pages: Integers
    lengths: Integers

    def __len__(self) -> int:
        return len(self.ids)

    def positions(self, ids: Integers) -> tuple[Integers, NDArray[np.bool_]]:
        """Where those of `ids` that are in scope stand, and which ones they are."""
        nearest = np.minimum(np.searchsorted(self.ids, ids), len(self) - 1)
        inside = self.ids[nearest] == ids
        return nearest[inside], inside


_NOTHING = Scope([], *np.empty((5, 0), np.int64))


class Scopes:
    """Remembers those used last, and brings one up to date when a passage was added or removed."""

    def __init__(self) -> None:
        self._remembered: dict[object, Scope] = {}
        self._lock = threading.Lock()

    def of(self, db: Connection, owner: str, document_ids: Sequence[str] | None) -> Scope | None:
        """None when there is no passage."""
        key = (owner, None if document_ids is None else tuple(document_ids))
        sums, listing = _statements(db.dialect.name, document_ids is not None)
        values = {"owner": owner, "documents": list(document_ids or ())}
        # Ids only rise, so every change shows in one of these, whichever process made it.
        count, total = db.execute(sums, values).one()
        if not count:
            return None
        scope = self._remembered.get(key, _NOTHING)
        if (count, total) != (len(scope), scope.ids.sum()):
            scope = _refreshed(db, scope, integers(db, listing.params(values)))
        with self._lock:
            self._remembered.pop(key, None)
            self._remembered[key] = scope
            if len(self._remembered) > _REMEMBERED:
                del self._remembered[next(iter(self._remembered))]
        return scope


@cache
def _statements(dialect: str, of_documents: bool) -> tuple[sa.Select[int, int], sa.Select[int]]:
    """The count and sum of a scope's ids, and the ids. Building these takes longer than running the first."""
    theirs = sa.select(passages.c.id).filter_by(owner=sa.bindparam("owner"))
    if of_documents:
        theirs = theirs.where(among_given(dialect, passages.c.document_id, "documents"))
    return theirs.with_only_columns(sa.func.count(), sa.func.sum(passages.c.id)), theirs


def integers(db: Connection, column: sa.Select[int]) -> Integers:
    """In no order. They come as one string, which is many times faster than a Python row for each."""
    listed = sa.func.aggregate_strings(sa.cast(column.selected_columns[0], sa.Text), ",")
    return np.fromstring(db.scalar(column.with_only_columns(listed)) or "", np.int64, sep=",")


def _refreshed(db: Connection, old: Scope, wanted: Integers) -> Scope:
    """Only passages that the old scope lacks are read. A passage never changes its page or its length."""
    kept = np.isin(old.ids, wanted)
    names, added = _read(db, wanted[~np.isin(wanted, old.ids)].tolist())
    still_there = np.flatnonzero(np.bincount(old.documents[kept])).tolist()
    document_ids = sorted(dict.fromkeys([old.document_ids[n] for n in still_there] + names))
    place = {document_id: n for n, document_id in enumerate(document_ids)}
    moved = np.array([place.get(document_id, -1) for document_id in old.document_ids], np.int64)
    before = np.stack([old.ids, old.page_numbers, old.lengths, moved[old.documents]])[:, kept]
    table = np.hstack([before, np.vstack([added.T, np.array([place[name] for name in names], np.int64)])])
    ids, numbers, lengths, documents = np.ascontiguousarray(table[:, np.argsort(table[0], kind="stable")])
    pages = np.unique(documents * (numbers.max() + 1) + numbers, return_inverse=True)[1]
    return Scope(document_ids, ids, documents, numbers, pages, lengths)


def _read(db: Connection, ids: Sequence[int]) -> tuple[list[str], Integers]:
    """Each one's document, and a row of its id, page and length."""
    formatted: Any = sa.func.printf if db.dialect.name == "sqlite" else sa.func.format
    triple = formatted("%s,%s,%s", passages.c.id, passages.c.page, passages.c.stop - passages.c.start)
    query = sa.select(
        sa.func.aggregate_strings(passages.c.document_id, " "), sa.func.aggregate_strings(triple, ",")
    )
    names, numbers = db.execute(query.where(among(db, passages.c.id, ids))).one()
    return (names or "").split(), np.fromstring(numbers or "", np.int64, sep=",").reshape(-1, 3)
