"""The passages that one search ranks, as arrays with an entry for each."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from footnoter.store.documents import passages

Integers = NDArray[np.int64]

_REMEMBERED = 16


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


class Scopes:
    """Remembers the latest few, until a passage is added or removed."""

    def __init__(self) -> None:
        self._remembered: dict[object, Scope | None] = {}
        self._lock = threading.Lock()

    def of(self, connection: Connection, owner: str, document_ids: Sequence[str] | None) -> Scope | None:
        """None when there is no passage."""
        # No id is given out twice, so every change shows in one of these.
        state = "SELECT (SELECT max(id) FROM passages), (SELECT count(*) FROM passages)"
        key = (owner, document_ids and tuple(document_ids), *connection.exec_driver_sql(state).one())
        with self._lock:
            if key not in self._remembered:
                if len(self._remembered) == _REMEMBERED:
                    del self._remembered[next(iter(self._remembered))]
                self._remembered[key] = _load(connection, owner, document_ids)
            return self._remembered[key]


def _load(connection: Connection, owner: str, document_ids: Sequence[str] | None) -> Scope | None:
    formatted = sa.func.printf if connection.dialect.name == "sqlite" else sa.func.format
    triple = formatted("%s,%s,%s", passages.c.id, passages.c.page, passages.c.stop - passages.c.start)
    query = sa.select(passages.c.document_id, sa.func.aggregate_strings(triple, ",")).filter_by(owner=owner)
    if document_ids is not None:
        query = query.where(passages.c.document_id.in_(document_ids))
    rows = connection.execute(query.group_by(passages.c.document_id)).all()
    if not rows:
        return None
    parts = [np.fromstring(numbers, np.int64, sep=",").reshape(-1, 3) for _, numbers in rows]
    table = np.column_stack([np.concatenate(parts), np.repeat(np.arange(len(parts)), list(map(len, parts)))])
    ids, numbers, lengths, documents = np.ascontiguousarray(table[np.argsort(table[:, 0])].T)
    pages = np.unique(documents * (numbers.max() + 1) + numbers, return_inverse=True)[1]
    return Scope([document_id for document_id, _ in rows], ids, documents, numbers, pages, lengths)
