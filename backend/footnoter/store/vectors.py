"""The vector index. Search is exact: from a matrix in memory on SQLite, and by pgvector on Postgres."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from footnoter.core.model import Vectors
from footnoter.store.database import Database, metadata
from footnoter.store.documents import documents, passages
from footnoter.store.scope import Integers, integers
from footnoter.store.values import among
from footnoter.store.vector_column import BYTES_A_DIMENSION, VECTOR, HalfVector, pack, unpack

passage_vectors = sa.Table(
    "passage_vectors",
    metadata,
    sa.Column("passage_id", sa.Integer, sa.ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("model", sa.String, nullable=False),
    sa.Column("vector", VECTOR, nullable=False),
)

_SENT = np.dtype([("id", ">i4"), ("cosine", ">f8")])


def missing(connection: sa.Connection, document_id: str, model: str, limit: int, after: int = 0) -> list[int]:
    """Ids of the document's passages that have no vector from this model."""
    query = (
        sa.select(passages.c.id)
        .outerjoin(passage_vectors)
        .where(passages.c.document_id == document_id, passage_vectors.c.model.is_distinct_from(model))
        .where(passages.c.id > after)
    )
    return list(connection.scalars(query.order_by(passages.c.id).limit(limit)))


def put(connection: sa.Connection, owner: str, model: str, ids: Sequence[int], vectors: Vectors) -> None:
    connection.execute(passage_vectors.delete().where(passage_vectors.c.passage_id.in_(ids)))
    rows = [
        {"passage_id": passage_id, "owner": owner, "model": model, "vector": pack(vector)}
        for passage_id, vector in zip(ids, vectors, strict=True)
    ]
    connection.execute(passage_vectors.insert(), rows)


@dataclass(frozen=True)
class Similarities:
    """The cosine between one query and each passage searched."""

    ids: Integers
    cosines: Vectors


@dataclass(frozen=True)
class Matrix:
    ids: Integers
    vectors: Vectors

    def compare(self, query: Vectors, ids: Integers) -> Similarities:
        """With at least those of `ids` that it holds."""
        if not len(self.ids):
            return Similarities(self.ids, np.empty(0, np.float32))
        # Picking rows copies them, which pays only when few are wanted.
        rows = np.flatnonzero(np.isin(self.ids, ids)) if 3 * len(ids) < len(self.ids) else slice(None)
        # einsum stays on this thread, where BLAS would spin on cores that the chat model needs.
        return Similarities(self.ids[rows], np.einsum("ij,j->i", self.vectors[rows], query))


_EMPTY = Matrix(np.empty(0, np.int64), np.empty((0, 0), np.float32))


def compare(db: sa.Connection, rows: sa.Select[*tuple[Any, ...]], query: Vectors) -> Similarities:
    """`rows` selects a number and a vector. One of another length is left out: its model was replaced."""
    if db.dialect.name == "sqlite":
        matrix = _read(db, rows, len(query))
        return matrix.compare(query, matrix.ids)
    number, vector = rows.selected_columns
    # The vectors have length 1. `<#>` is the inner product, negated.
    cosine = -vector.op("<#>", return_type=sa.Double)(sa.literal(pack(query), HalfVector()))
    # One value, since every passage would otherwise make a Python row.
    sent = sa.func.string_agg(sa.func.int4send(number).op("||")(sa.func.float8send(cosine)), b"")
    # In a WHERE, this would make Postgres expect 1 row in 200, and join them one at a time.
    sent_if_fitting = sent.filter(sa.func.vector_dims(vector) == len(query))
    found = np.frombuffer(
        db.scalar(rows.with_only_columns(sent_if_fitting, maintain_column_froms=True)) or b"", _SENT
    )
    return Similarities(found["id"].astype(np.int64), found["cosine"].astype(np.float32))


def _read(db: sa.Connection, rows: sa.Select[*tuple[Any, ...]], dimensions: int) -> Matrix:
    fitting = rows.where(sa.func.length(rows.selected_columns[1]) == dimensions * BYTES_A_DIMENSION)
    if not (found := db.execute(fitting).all()):
        return _EMPTY
    numbers, blobs = zip(*found, strict=True)
    return Matrix(np.array(numbers, np.int64), unpack(blobs).astype(np.float32))


def _embedded(owner: str, model: str) -> sa.Select[int]:
    """A document counts once all of its passages have a vector."""
    whole = (documents.c.owner == owner) & (documents.c.embedding_model == model)
    return sa.select(passages.c.id).join(documents).where(whole, passages.c.owner == owner)


class VectorIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._matrices: dict[tuple[str, str], Matrix] = {}
        self._current: set[tuple[str, str]] = set()
        self._lock = threading.Lock()

    def invalidate(self, owner: str) -> None:
        with self._lock:
            self._current = {key for key in self._current if key[0] != owner}

    def forget(self, owner: str) -> None:
        with self._lock:
            self._matrices = {key: matrix for key, matrix in self._matrices.items() if key[0] != owner}
            self._current &= self._matrices.keys()

    def compare(
        self,
        db: sa.Connection,
        owner: str,
        model: str,
        query: Vectors,
        document_ids: Sequence[str] | None,
        ids: Integers,
    ) -> Similarities:
        """`ids` are the passages of those documents."""
        if not self._database.is_shared:
            return self.matrix(owner, model, len(query)).compare(query, ids)
        rows = _embedded(owner, model).add_columns(passage_vectors.c.vector).join(passage_vectors)
        if document_ids is not None:
            rows = rows.where(among(db, documents.c.id, document_ids))
        return compare(db, rows, query)

    def matrix(self, owner: str, model: str, dimensions: int = 0) -> Matrix:
        """Without `dimensions`, only one that is held is brought up to date. On Postgres none is."""
        if self._database.is_shared:
            return _EMPTY
        key = (owner, model)
        with self._lock:
            old = self._matrices.get(key, _EMPTY)
            if not (dimensions := dimensions or old.vectors.shape[1]):
                return _EMPTY
            if key not in self._current:
                with self._database.reading() as connection:
                    self._matrices[key] = _refreshed(connection, old, owner, model, dimensions)
                self._current.add(key)
            return self._matrices[key]


def _refreshed(db: sa.Connection, old: Matrix, owner: str, model: str, dimensions: int) -> Matrix:
    """Only vectors that the old matrix lacks are read from the database."""
    wanted = integers(db, _embedded(owner, model))
    if not (kept := np.isin(old.ids, wanted)).all():
        old = Matrix(old.ids[kept], old.vectors[kept])
    if not (lacking := wanted[~np.isin(wanted, old.ids)].tolist()):
        return old
    stored = sa.select(passage_vectors.c.passage_id, passage_vectors.c.vector)
    new = _read(db, stored.where(among(db, passage_vectors.c.passage_id, lacking)), dimensions)
    if not (len(old.ids) and len(new.ids)):
        return new if len(new.ids) else old
    return Matrix(np.concatenate([old.ids, new.ids]), np.concatenate([old.vectors, new.vectors]))
