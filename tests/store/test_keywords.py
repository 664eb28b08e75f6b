from collections import Counter
from contextlib import closing
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.pages import Cut
from footnoter.store import keywords, lexemes, memories
from footnoter.store.database import Database
from tests.support.rows import add_document

TEXTS = [
    "50 units and 23 spares meet CEI rules",
    "The plug meets CEI 23-50 and is sold in many shops",
    "電源電圧は100ボルトです",
    "Running the café needs 230V",
    "Near misses",
    "Filler",
]


@pytest.fixture(scope="module")
def on_sqlite(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("keywords") / "footnoter.db")) as database:
        yield filled(database)


@pytest.fixture(scope="module")
def on_postgres(postgres):
    with postgres.database() as url, closing(Database(url)) as database:
        yield filled(database)


def filled(database):
    database.migrate()
    with database.writing() as db:
        add_document(db, "d", TEXTS)
    return database


@pytest.fixture(scope="module", params=["on_sqlite", "on_postgres"])
def search(request):
    with request.getfixturevalue(request.param).reading() as db:

        def most_matches_first(query):
            found = (keywords.holding(db, p, 1, len(TEXTS)) for p in keywords.phrases_of(query))
            return [TEXTS[n - 1] for n, _ in Counter(chain.from_iterable(found)).most_common()]

        yield most_matches_first


@pytest.mark.parametrize(
    ("query", "best"),
    [("CEI 23-50", 1), ("電圧は?", 2), ("圧", 2), ("runs", 3), ("CAFE", 3), ("230 V", 3), ('NEAR("x* ^', 4)],
)
def test_the_right_passage_comes_first(search, query, best):
    assert search(query)[0] == TEXTS[best]


@given(st.text(st.characters()) | st.text('"*():^-+{} ANDOR\x00\u0301'))
def test_no_query_is_syntax(search, query):
    assert TEXTS[5] in search(f"filler {query}")


PIECES = (
    "CEI 23-50 230V v2.1 AS/NZS 3112:2017 ISO9001 running runs ran generously generous possibly biology revving "
    "sky skies café CAFÉ cafe\u0301 città Straße İstanbul ΣΊΣΥΦΟΣ ёлка tiếng हिन्दी ﬁne ２３０Ｖ ½ l'acqua o'clock "
    "電源電圧 圧 ボルト がing ぁing 한국어 ไฟฟ้า \u0301 \ue000 a\\b x'y 😀"
)
PIECE = st.sampled_from(PIECES.split()) | st.text(max_size=5) | st.text("abeilnsgty", min_size=3, max_size=9)
TEXT = st.lists(st.tuples(PIECE, st.sampled_from([" ", " ", "", "-", "\n"])).map("".join), max_size=8).map(
    "".join
)


@given(st.lists(TEXT, min_size=1, max_size=5), TEXT)
def test_both_databases_find_the_same_passages(on_sqlite, on_postgres, texts, query):
    matches = [*keywords.phrases_of(f"{query} {texts[0]}"), keywords.phrase(texts[-1])]
    matches.append(" OR ".join(matches[-2:]))

    def found(database):
        with database.engine.connect() as db:
            keywords.add(db, "local", ((n, Cut(1, 0, 0), text) for n, text in enumerate(texts, 100)))
            return {match: sorted(keywords.holding(db, match, 100, 200)) for match in matches}

    assert found(on_sqlite) == found(on_postgres)


def test_lexemes_are_stems_with_their_positions():
    assert lexemes.vector_of("Cafés run, running") == "'cafe':1 'run':2,3"
    assert lexemes.query_of('"cafés running" OR "" OR "圧"*') == "('cafe' <-> 'run') | ('圧':*)"


@pytest.mark.parametrize(
    "rest",
    ["ж" * 5000, "again " * 20_000, " ".join(f"{n:0500}" for n in range(2500))],
    ids=["a long word", "many positions", "over a megabyte"],
)
def test_a_passage_past_the_limits_of_postgres_is_still_found(on_postgres, rest):
    with on_postgres.engine.connect() as db:
        (id,) = add_document(db, "huge", [f"otter {rest}"])
        for word in ("otter", rest.split()[0]):
            assert list(keywords.holding(db, keywords.phrase(word), id, id)) == [id]


def test_both_indexes_can_be_rebuilt(database):
    with database.writing() as db:
        add_document(db, "d", TEXTS)
        memories.add(db, "ann", "stale", kind="fact", text="I keep otters", conversation_id="c", run_id="r")
        db.exec_driver_sql("DELETE FROM passage_words WHERE rowid > 1")
        keywords.rebuild(db, lambda kind, text, subject: text)
        assert sorted(keywords.holding(db, '"cei"', 1, 9)) == [1, 2]
        assert [
            list(keywords.holding(db, word, 1, 9, "memory_words")) for word in ('"otter"', '"stale"')
        ] == [[1], []]
