import pytest
from sqlalchemy.exc import IntegrityError

from footnoter.core.errors import FootnoterError
from footnoter.core.pages import Page
from footnoter.store import documents, runs
from tests.support.rows import add_document

ODD, STORED = "a\0b\ud800c \\u0000 😀", "a\ufffdb\ufffdc \\u0000 😀"


def test_odd_characters_are_replaced_alike_and_offsets_hold(database):
    with database.writing() as db:
        add_document(db, "d", [f"{ODD} end"])
        documents.update(db, "d", title=ODD, warnings=[ODD, float("nan")], error=None)
        row = documents.get(db, "d")
        assert (row.title, row.warnings, row.error) == (STORED, [STORED, None], None)
        assert [passage.text for passage in documents.passages_of(db, "local", "d")] == [f"{STORED} end"]
        documents.replace_page(db, "d", 1, Page("top, foot", "I\0V"), None)
        assert documents.page_edges(db, "d", 4) == [(1, "i\ufffdv", "top,", "foot")]
        assert documents.page_edges(db, "d", 40)[0][2:] == ("top, foot", "top, foot")
        assert documents.get(db, ODD) is None and runs.find_run(db, "local", ODD) is None


def test_a_huge_number_is_refused_and_no_error_shows_a_value(database):
    with pytest.raises(FootnoterError, match="too large"), database.reading() as db:
        documents.page(db, "local", "d", 2**70)
    with pytest.raises(IntegrityError) as failure, database.writing() as db:
        for _ in range(2):
            runs.add_conversation(db, "ann", "same", "A private title")
    assert "private" not in str(failure.value)
