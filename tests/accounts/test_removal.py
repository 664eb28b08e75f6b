from contextlib import closing

import pytest

from footnoter.accounts import users
from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.removal import Remover
from footnoter.core.bookings import Booking
from footnoter.store import accounts, owners
from footnoter.store.bookings import SqlBookingStore
from footnoter.store.database import Database


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_every_keyword_index_is_known_to_removal(database):
    with database.reading() as db:
        indexes = db.exec_driver_sql("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%'")
        assert set(indexes.scalars()) == owners.WORD_INDEXES.keys()


async def test_a_removal_that_was_cut_short_is_finished_at_the_next_start(database, tmp_path):
    with database.writing() as db:
        ann = users.add(db, "ann", "hash").owner
        db.exec_driver_sql("CREATE TABLE added_later (owner TEXT)")
        db.exec_driver_sql(f"INSERT INTO added_later VALUES ('{ann}'), ('bob')")
        accounts.remove(db, ann)
    (tmp_path / "tool-servers").mkdir()
    stopped = []

    async def stop_runs(owner):
        stopped.append(owner)

    with closing(Database(tmp_path / "tool-servers" / "travel.db")) as standalone:
        standalone.migrate()
        await SqlBookingStore(standalone).add(ann, Booking("FL1", "travel", {}))
        async with Remover(AccountsConfig(tmp_path), database, stop_runs, lambda *_: None).watching():
            assert await SqlBookingStore(standalone).bookings(ann, "travel") == []
    with database.reading() as db:
        assert (stopped, owners.holding(db, ann), owners.holding(db, "bob")) == (
            [ann],
            set(),
            {"added_later"},
        )
