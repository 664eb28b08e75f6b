import asyncio
from contextlib import closing
from functools import partial

import pytest
import sqlalchemy as sa

from footnoter.runs.committing import commit_with_others
from footnoter.store import runs as store
from footnoter.store.database import Database


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "test.db")) as database:
        database.migrate()
        yield database


def add(name, db):
    store.add_conversation(db, "ann", name, name)
    if name == "faulty":
        raise ValueError(name)
    return name != "lost"


def commit_all(database, names):
    writes = (commit_with_others(database, partial(add, name), name) for name in names)
    return asyncio.gather(*writes, return_exceptions=True)


async def test_writes_that_come_together_share_a_commit_and_keep_their_own_outcomes(database):
    commits = []
    sa.event.listen(database.engine, "commit", commits.append)
    assert await commit_all(database, ["one", "lost", "two"]) == [True, False, True]
    assert len(commits) == 1


async def test_a_write_that_fails_is_undone_alone(database):
    one, faulty, two = await commit_all(database, ["one", "faulty", "two"])
    assert (one, type(faulty), two) == (True, ValueError, True)
    stored = await database.read(lambda db: store.list_conversations(db, "ann", 10, None))
    assert {row.id for row in stored} == {"one", "two"}
