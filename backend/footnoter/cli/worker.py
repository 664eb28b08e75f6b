"""`footnoter worker`."""

import asyncio
import logging
import signal
import sys

from footnoter.core.errors import FootnoterError
from footnoter.settings import Settings, load_settings
from footnoter.wiring import open_backend

_DRAIN_SECONDS = 5


def run_worker() -> None:
    settings = load_settings()
    if not settings.database_url:
        raise FootnoterError(
            "postgres_required",
            "A worker shares its jobs through Postgres, and SQLite belongs to one process. "
            "Set FOOTNOTER_DATABASE_URL, or run `footnoter serve`, which does its own jobs.",
        )
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    asyncio.run(_work(settings))


async def _work(settings: Settings) -> None:
    leaving, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(leaving.set))
    async with open_backend(settings, "worker") as backend:
        await asyncio.to_thread(backend.jobs.launch)
        print(f"The Footnoter worker is taking jobs, with its data in {settings.data_dir}", file=sys.stderr)
        await leaving.wait()
        await asyncio.to_thread(backend.jobs.drain, _DRAIN_SECONDS)
