from footnoter.store import accounts, keywords, owners
from tests.support.rows import add_document


def test_an_owners_rows_are_moved_or_erased_and_a_clash_is_named(database):
    with database.writing() as db:
        add_document(db, "a", ["Otters"], owner="ann")
        add_document(db, "b", ["Otters"], owner="bob")
        assert owners.move(db, "ann", "heir") is None
        assert owners.holding(db, "heir") == {"documents", "pages", "passages", "passage_words"}
        owners.erase(db, "heir")
        assert owners.holding(db, "ann") == owners.holding(db, "heir") == set()
        assert list(keywords.holding(db, '"otter"', 1, 9)) == [2]
        for owner in ("ann", "bob"):
            accounts.grant(db, owner, "gmail")
        assert owners.move(db, "ann", "bob") == "grants"
        assert accounts.granted(db, "ann") == {"gmail"}
