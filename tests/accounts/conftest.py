from contextlib import closing

import pytest

from footnoter.store.database import Database


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "footnoter.db")) as database:
        database.migrate()
        yield database
