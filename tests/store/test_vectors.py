import numpy as np
import pytest
import sqlalchemy as sa

from footnoter.store import documents, vectors
from footnoter.store.vector_column import pack
from tests.support.rows import add_document


def unit_vectors(count, dimensions):
    drawn = np.random.default_rng(count).normal(size=(count, dimensions)).astype(np.float32)
    return drawn / np.linalg.norm(drawn, axis=1, keepdims=True)


def cosines(index, database, model, query, document_ids=None, ids=range(1, 100)):
    index.invalidate("local")
    with database.reading() as db:
        found = index.compare(db, "local", model, query, document_ids, np.array(ids))
    return dict(zip(found.ids.tolist(), found.cosines.tolist(), strict=True))


def test_a_vector_comes_back_as_the_same_bytes(database):
    embedded = unit_vectors(3, 384)
    embedded[0, :4] = 0, 6e-8, -1e-5, 1
    with database.writing() as db:
        add_document(db, "d", "abc", model="m", embedded=embedded)
        stored = sa.select(vectors.passage_vectors.c.vector).order_by("passage_id")
        assert db.scalars(stored).all() == list(map(pack, embedded))


def test_cosines_follow_the_owner_the_documents_and_a_change_of_model(database):
    index, small, large = vectors.VectorIndex(database), unit_vectors(4, 3), unit_vectors(3, 4096)
    with database.writing() as db:
        first = add_document(db, "first", "abc", model="small", embedded=small[:3])
        second = add_document(db, "second", "d", model="small", embedded=small[3:])
        add_document(db, "theirs", "abcd", owner="guest", model="small", embedded=small)
    expected = dict(zip(first + second, small @ small[0], strict=True))
    assert cosines(index, database, "small", small[0]) == pytest.approx(expected, abs=1e-3)
    assert list(cosines(index, database, "small", small[0], ["second", "theirs"], second)) == second

    with database.writing() as db:
        documents.update(db, "first", embedding_model=None)
        vectors.put(db, "local", "large", first[:2], large[:2])
    assert cosines(index, database, "large", large[0]) == {}
    assert list(cosines(index, database, "small", small[0])) == second

    with database.writing() as db:
        vectors.put(db, "local", "large", first[2:], large[2:])
        documents.update(db, "first", embedding_model="large")
    expected = dict(zip(first, large @ large[0], strict=True))
    assert cosines(index, database, "large", large[0]) == pytest.approx(expected, abs=1e-4)
    assert len(index.matrix("local", "large").ids) == (0 if database.is_shared else 3)


def test_vectors_of_a_model_that_was_replaced_under_its_name_are_left_out(database):
    index, before, after = vectors.VectorIndex(database), unit_vectors(2, 8), unit_vectors(1, 4)
    with database.writing() as db:
        add_document(db, "old", "ab", model="m", embedded=before)
    assert cosines(index, database, "m", after[0]) == {}
    with database.writing() as db:
        (new,) = add_document(db, "new", "c", model="m", embedded=after)
    for _ in range(2):
        assert cosines(index, database, "m", after[0]) == pytest.approx({new: 1}, abs=1e-3)
