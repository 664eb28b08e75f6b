"""`footnoter worker`."""

import asyncio
import signal
import time
from contextlib import AsyncExitStack

from footnoter.cli.listening import listen
from footnoter.core.addresses import is_loopback, local_address
from footnoter.core.errors import FootnoterError
from footnoter.jobs import Jobs
from footnoter.settings import Settings, load_settings
from footnoter.telemetry.logs import announce, configure_logging
from footnoter.wiring import open_backend

_POLL_SECONDS = 0.05


class _Departure:
    """As for a server: SIGTERM drains, and Ctrl-C or a second signal hurries."""

    def __init__(self, drain_seconds: float) -> None:
        self.asked = asyncio.Event()
        self._drain_seconds = drain_seconds
        self._deadline = 0.0
        self._loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)

    async def drain(self, jobs: Jobs) -> None:
        jobs.begin_no_more()
        if jobs.is_busy and time.monotonic() < self._deadline:
            announce(f"Finishing the jobs under way, for up to {self._drain_seconds:g} s")
        while jobs.is_busy and time.monotonic() < self._deadline:
            await asyncio.sleep(_POLL_SECONDS)

    def _on_signal(self, number: int, _: object) -> None:
        is_patient = number == signal.SIGTERM and not self._deadline
        self._deadline = time.monotonic() + (self._drain_seconds if is_patient else 0)
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.asked.set)


def run_worker(host: str = "127.0.0.1", port: int | None = None) -> None:
    settings = load_settings()
    if not settings.database_url:
        raise FootnoterError(
            "postgres_required",
            "A worker shares its jobs through Postgres, and SQLite belongs to one process. "
            "Set FOOTNOTER_DATABASE_URL, or run `footnoter serve`, which does its own jobs.",
        )
    if port is not None and settings.auth == "none" and not is_loopback(host):
        raise FootnoterError(
            "accounts_required",
            f"Without accounts, anyone who can reach {host} could read this worker's metrics. "
            "Use --host 127.0.0.1, or set FOOTNOTER_AUTH=accounts.",
        )
    configure_logging(settings)
    asyncio.run(_work(settings, host, port))


async def _work(settings: Settings, host: str, port: int | None) -> None:
    departure = _Departure(settings.drain_seconds)
    async with AsyncExitStack() as stack:
        # Before any job is taken, since the port may be in use.
        listener = None if port is None else stack.enter_context(listen(host, port))
        backend = await stack.enter_async_context(open_backend(settings, "worker"))
        await asyncio.to_thread(backend.jobs.launch)
        if listener:
            from footnoter.server.worker_probes import serving_probes

            await stack.enter_async_context(
                serving_probes(settings, backend, listener, departure.asked.is_set)
            )
            announce(
                f"The worker's probes and metrics are at {local_address(host, listener.getsockname()[1])}"
            )
        announce(f"The Footnoter worker is taking jobs, with its data in {settings.data_dir}")
        await departure.asked.wait()
        await departure.drain(backend.jobs)
