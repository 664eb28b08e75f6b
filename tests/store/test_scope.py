import random

import numpy as np

from footnoter.store import documents
from footnoter.store.scope import Scopes
from tests.support.rows import add_document


def test_a_scope_that_is_kept_up_to_date_equals_a_new_one(database):
    draw, scopes, held, given = random.Random(1), Scopes(), {}, []
    with database.writing() as db:
        for step in range(25):
            if held and draw.random() < 0.6:
                documents.delete(db, gone := draw.choice([draw.choice(list(held)), list(held)[-1]]))
                del held[gone]
            if draw.random() < 0.8:
                name, texts = f"{draw.random()}", ["x" * draw.randint(1, 9) for _ in range(1 + step % 2)]
                ids = add_document(db, name, texts)
                held[name] = [(id, name, n + 1, len(texts[n])) for n, id in enumerate(ids)]
                given += ids
            add_document(db, f"theirs {step}", ["x"], owner="guest")
            if (scope := scopes.of(db, "local", None)) is None:
                assert not held
                continue
            names = [scope.document_ids[n] for n in scope.documents]
            rows = zip(scope.ids, names, scope.page_numbers, scope.lengths, strict=True)
            assert list(rows) == [row for rows in held.values() for row in rows]
            np.testing.assert_equal(vars(scope), vars(Scopes().of(db, "local", None)))
    assert given == sorted(set(given))


def test_more_documents_can_be_chosen_than_a_statement_has_parameters(database):
    with database.writing() as db:
        add_document(db, "other", ["x"])
        add_document(db, "69999", ["x"])
        assert Scopes().of(db, "local", list(map(str, range(70_000)))).document_ids == ["69999"]
        assert Scopes().of(db, "local", []) is None
