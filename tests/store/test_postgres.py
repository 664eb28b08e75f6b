import asyncio
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.limits import Limits
from footnoter.core.errors import FootnoterError
from footnoter.store.database import Database
from footnoter.store.postgres import Postgres

only_postgres = pytest.mark.parametrize("location", ["postgres"], indirect=True)


def refusal(url):
    with pytest.raises(FootnoterError) as refused, closing(Database(url)) as database:
        database.migrate()
    return refused.value


def test_a_database_that_will_not_do_is_refused_with_the_remedy(postgres):
    with postgres.database("ENCODING LATIN1 TEMPLATE template0") as url:
        assert "createdb --encoding=UTF8" in refusal(url).detail
    postgres.execute("CREATE ROLE plain LOGIN")
    with postgres.database("OWNER plain") as url:
        theirs = url.replace("footnoter@", "plain@")
        with closing(Postgres(url)) as superuser:
            assert "with pgvector" in superuser.examine()
            assert "CREATE EXTENSION vector" in refusal(theirs).detail
            with superuser.writing(None) as db:
                db.exec_driver_sql("CREATE EXTENSION vector")
        with closing(Database(theirs)) as database:
            database.migrate()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@{}/db",
        "postgresql://ann:p@hunter2@{}/db",
        "postgresql://ann:p@ss/hunter2@{}/db",
        "postgresql://ann@{}/db?password=hunter2",
        "postgresql://ann:hunter2/db",
        "mysql://ann:hunter2@{}/db",
    ],
)
def test_no_error_shows_the_password(url, dead_url):
    error = refusal(url.format(dead_url.split("/")[2]))
    assert "FOOTNOTER_DATABASE_URL" in error.detail
    assert "hunter2" not in "".join(traceback.format_exception(error))


@only_postgres
def test_writers_that_wait_leave_connections_for_readers(database):
    started = threading.Semaphore(0)

    def write():
        started.release()
        with database.writing():
            return True

    with ThreadPoolExecutor(40) as threads:
        with database.writing():
            writes = [threads.submit(write) for _ in range(40)]
            assert all(started.acquire() for _ in writes)
            with database.reading() as db:
                assert db.exec_driver_sql("SELECT 1").scalar() == 1
            assert not any(write.done() for write in writes)
        assert all(write.result() for write in writes)


@only_postgres
async def test_processes_share_a_rate_limit_without_the_writers_lock(database, location, tmp_path):
    config = AccountsConfig(tmp_path, runs_per_minute=3)
    with closing(Database(location)) as other, database.writing(only="something else"):
        attempts = [Limits(config, each).count_run("ann") for each in (database, other) * 6]
        outcomes = await asyncio.gather(*attempts, return_exceptions=True)
    assert sorted(outcome.code if outcome else "" for outcome in outcomes) == [""] * 3 + ["rate_limited"] * 9
