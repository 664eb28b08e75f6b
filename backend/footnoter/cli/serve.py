"""`footnoter serve`."""

import asyncio
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from footnoter.cli.listening import listen
from footnoter.core.errors import FootnoterError
from footnoter.data_folder import announce_server
from footnoter.llm.service import LLMService
from footnoter.server.app import create_app
from footnoter.server.guard import is_loopback
from footnoter.settings import Settings, load_settings
from footnoter.wiring import open_services

_DRAIN_SECONDS = 5


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # Uvicorn would raise the signal again when it is done, before the services have closed.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        yield


def run_server(host: str, port: int) -> None:
    if not is_loopback(host):
        raise FootnoterError(
            "accounts_required",
            f"Without accounts, anyone who can reach {host} could read your documents. Use --host 127.0.0.1.",
        )
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    asyncio.run(_serve(load_settings(), host, port))


async def _serve(settings: Settings, host: str, port: int) -> None:
    async with open_services(settings, serving=True) as services:
        with listen(host, port) as listener:
            address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            announce_server(settings.data_dir, address)
            print(f"Footnoter is at {address}, with its data in {settings.data_dir}", file=sys.stderr)
            reporter = asyncio.create_task(_report_download(services.models))
            app = create_app(settings, services)
            config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=_DRAIN_SECONDS)
            await _Server(config).serve([listener])
            reporter.cancel()


async def _report_download(models: LLMService) -> None:
    """Follows the embedded model from the terminal, until it is there or plainly not coming."""
    shown = ""
    while True:
        await asyncio.sleep(3)
        local = models.describe_local()
        if local.download is None:
            if shown:
                print(local.detail, file=sys.stderr)
            return
        done = local.download.fraction
        line = local.download.message + ("" if done is None else f" ({int(done * 10) * 10}%)")
        if line != shown:
            print(shown := line, file=sys.stderr)
