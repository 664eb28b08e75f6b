import sqlalchemy as sa

from footnoter.backup import rows
from footnoter.store import owners

# A new table goes here, or in `rows.LEFT_OUT` if its rows hold only for the running processes.
KEPT = {
    "accounts",
    "api_keys",
    "bookings",
    "conversations",
    "custom_tools",
    "documents",
    "grants",
    "idempotency_keys",
    "memories",
    "memory_uses",
    "offers",
    "page_drafts",
    "pages",
    "passage_vectors",
    "passages",
    "removals",
    "run_documents",
    "run_events",
    "runs",
    "secrets",
    "sign_ins",
    "summaries",
}


def test_every_table_is_kept_or_left_out_on_purpose(database):
    with database.reading() as db:
        made = {
            name
            for name in sa.inspect(db).get_table_names()
            if not name.startswith(tuple(owners.WORD_INDEXES))
        }
        assert made == KEPT | rows.LEFT_OUT
        assert {table.name for table in rows.tables(db)} == KEPT


def test_an_operators_own_table_stays_out_of_a_backup(database):
    with database.writing() as db:
        db.execute(sa.text("CREATE TABLE spare_runs AS SELECT * FROM runs"))
        assert {table.name for table in rows.tables(db)} == KEPT
