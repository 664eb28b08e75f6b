"""The vector index: rows in the database, searched exactly from a matrix in memory."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from footnoter.core.model import Vectors
from footnoter.store.database import Database, metadata
from footnoter.store.documents import documents, passages

passage_vectors = sa.Table(
    "passage_vectors",
    metadata,
    sa.Column("passage_id", sa.Integer, sa.ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("model", sa.String, nullable=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
)

_STORED = np.dtype("<f2")
Ids = NDArray[np.int64]


def pack(vector: Vectors) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(blobs: Sequence[bytes]) -> NDArray[np.floating]:
    return np.frombuffer(b"".join(blobs), _STORED).reshape(len(blobs), -1)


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

    ids: Ids
    cosines: Vectors


@dataclass(frozen=True)
class Matrix:
    """The vectors of one owner's fully embedded documents."""

    rows: dict[str, slice]
    ids: Ids
    vectors: Vectors

    def covers_any(self, document_ids: Sequence[str] | None) -> bool:
        return bool(self.rows) if document_ids is None else any(d in self.rows for d in document_ids)

    def compare(self, query: Vectors, document_ids: Sequence[str] | None) -> Similarities:
        everything = [slice(None)]
        parts = everything if document_ids is None else [self.rows[d] for d in document_ids if d in self.rows]
        # einsum stays on this thread, where BLAS would spin on cores that the chat model needs.
        cosines = [np.einsum("ij,j->i", self.vectors[part], query) for part in parts]
        return Similarities(np.concatenate([self.ids[part] for part in parts]), np.concatenate(cosines))


_EMPTY = Matrix({}, np.empty(0, np.int64), np.empty((0, 0), np.float32))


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

    def matrix(self, owner: str, model: str) -> Matrix:
        key = (owner, model)
        with self._lock:
            if key not in self._current:
                with self._database.reading() as connection:
                    self._matrices[key] = _refreshed(connection, self._matrices.get(key, _EMPTY), *key)
                self._current.add(key)
            return self._matrices[key]


def _refreshed(connection: sa.Connection, old: Matrix, owner: str, model: str) -> Matrix:
    """Only documents that the old matrix lacks are read from the database."""
    embedded = (documents.c.owner == owner) & (documents.c.embedding_model == model)
    wanted = list(connection.scalars(sa.select(documents.c.id).where(embedded)))
    if old.rows.keys() == set(wanted):
        return old
    stored = (
        sa.select(passages.c.id, passage_vectors.c.vector)
        .join(passage_vectors)
        .where(passages.c.document_id == sa.bindparam("document"))
    )
    rows: dict[str, slice] = {}
    ids: list[Ids] = []
    vectors: list[NDArray[np.floating]] = []
    count = 0
    for document_id in wanted:
        if part := old.rows.get(document_id):
            ids.append(old.ids[part])
            vectors.append(old.vectors[part])
        else:
            numbers, blobs = zip(*connection.execute(stored, {"document": document_id}), strict=True)
            ids.append(np.array(numbers, np.int64))
            vectors.append(unpack(blobs))
        rows[document_id] = slice(count, count + len(ids[-1]))
        count += len(ids[-1])
    return Matrix(rows, np.concatenate(ids), np.concatenate(vectors, dtype=np.float32)) if rows else _EMPTY
