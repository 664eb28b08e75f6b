from collections import Counter
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.pages import Cut, Page
from footnoter.store import documents, keywords
from footnoter.store.database import Database

TEXTS = [
    "50 units and 23 spares meet CEI rules",
    "The plug meets CEI 23-50 and is sold in many shops",
    "電源電圧は100ボルトです",
    "Running the café needs 230V",
    "Near misses",
    "Filler",
]


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    database = Database(tmp_path_factory.mktemp("keywords") / "footnoter.db")
    database.migrate()
    row = documents.DocumentRow("d", "local", "hash", 1, "application/pdf", "a.pdf", 0.0)
    with database.writing() as connection:
        documents.insert(connection, row)
        cuts = [Cut(page, 0, len(text)) for page, text in enumerate(TEXTS, 1)]
        texts = dict(
            zip(documents.insert_text(connection, row, list(map(Page, TEXTS)), cuts), TEXTS, strict=True)
        )
        keywords.add(connection, "local", zip(texts, cuts, TEXTS, strict=True))
    with database.reading() as connection:

        def most_matches_first(query):
            found = (keywords.holding(connection, p, 1, len(TEXTS)) for p in keywords.phrases_of(query))
            return [texts[n] for n, _ in Counter(chain.from_iterable(found)).most_common()]

        yield most_matches_first
    database.close()


@pytest.mark.parametrize(
    ("query", "best"),
    [("CEI 23-50", 1), ("電圧は?", 2), ("圧", 2), ("runs", 3), ("CAFE", 3), ("230 V", 3), ('NEAR("x* ^', 4)],
)
def test_the_right_passage_comes_first(search, query, best):
    assert search(query)[0] == TEXTS[best]


@given(st.text(st.characters()) | st.text('"*():^-+{} ANDOR\x00\u0301'))
def test_no_query_is_syntax(search, query):
    assert TEXTS[5] in search(f"filler {query}")
