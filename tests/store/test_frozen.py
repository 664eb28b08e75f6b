import time
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa

from footnoter.store.database import Database
from footnoter.store.frozen import end_frozen_writers
from tests.support.app import WAIT_SECONDS


def test_a_writer_that_stops_halfway_through_a_batch_loses_the_lock(postgres):
    with postgres.database() as url, closing(Database(url)) as database:

        def end_those_silent_for(seconds):
            with database.engine.begin() as db:
                return end_frozen_writers(db, seconds)

        def rows():
            yield from [[1], [2]]
            assert end_those_silent_for(60) == 0
            deadline = time.monotonic() + WAIT_SECONDS
            while not end_those_silent_for(0):
                assert time.monotonic() < deadline
            with database.writing() as other:
                other.execute(sa.text("INSERT INTO numbers VALUES (3)"))

        with database.writing() as db:
            db.execute(sa.text("CREATE TABLE numbers (n int)"))
        with pytest.raises((psycopg.Error, sa.exc.DBAPIError)), database.writing("a run") as db:
            db.connection.cursor().executemany("INSERT INTO numbers VALUES (%s)", rows())
        with database.reading() as db:
            assert db.scalars(sa.text("SELECT n FROM numbers")).all() == [3]
