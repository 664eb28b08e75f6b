from contextlib import asynccontextmanager

import pytest

from footnoter.core.activity import Activity
from footnoter.library.service import LibraryConfig, LibraryService
from footnoter.store.database import Database


@pytest.fixture
def open_library(tmp_path):
    """Opens the library in `tmp_path`, as often as a test likes."""

    @asynccontextmanager
    async def opened(embedder=None, on_delete=lambda *_: None, activity=None, **limits):
        database = Database(tmp_path / "footnoter.db")
        database.migrate()
        config = LibraryConfig(tmp_path, **limits)
        service = LibraryService(config, database, embedder, activity or Activity(), on_delete)
        await service.start()
        try:
            yield service
        finally:
            await service.aclose()
            database.close()

    return opened


@pytest.fixture
async def library(open_library):
    async with open_library() as service:
        yield service
