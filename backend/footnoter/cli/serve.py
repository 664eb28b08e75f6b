"""`footnoter serve`."""

import asyncio

import uvicorn

from footnoter.accounts import users
from footnoter.cli.draining import DrainingServer
from footnoter.cli.interpreter import keep_pauses_short
from footnoter.cli.listening import listen
from footnoter.core.addresses import is_loopback, local_address
from footnoter.core.errors import FootnoterError
from footnoter.data_folder import announce_server
from footnoter.llm.service import LLMService
from footnoter.server.app import create_app
from footnoter.settings import Settings, load_settings
from footnoter.telemetry.logs import announce, configure_logging
from footnoter.wiring import open_services


def run_server(host: str, port: int) -> None:
    settings = load_settings()
    if settings.auth == "none" and not is_loopback(host):
        raise FootnoterError(
            "accounts_required",
            f"Without accounts, anyone who can reach {host} could read your documents. "
            "Use --host 127.0.0.1, or set FOOTNOTER_AUTH=accounts.",
        )
    configure_logging(settings)
    asyncio.run(_serve(settings, host, port))


async def _serve(settings: Settings, host: str, port: int) -> None:
    async with open_services(settings, serving=True) as services:
        with listen(host, port) as listener:
            address = local_address(host, listener.getsockname()[1])
            if not settings.database_url:
                announce_server(settings.data_dir, address)
            announce(f"Footnoter is at {address}, with its data in {settings.data_dir}")
            has_admin = await services.accounts.database.read(users.has_admin)
            if settings.auth == "accounts" and not has_admin:
                announce(users.NO_ADMIN)
            elif settings.auth == "none" and has_admin:
                announce("This library has accounts. Set FOOTNOTER_AUTH=accounts to reach their data.")
            reporter = asyncio.create_task(_report_download(services.models))
            app = create_app(settings, services)
            config = uvicorn.Config(app, log_config=None, forwarded_allow_ips=settings.forwarded_allow_ips)
            collector = asyncio.create_task(keep_pauses_short())
            await DrainingServer(config, services.runs, settings.drain_seconds).serve([listener])
            reporter.cancel()
            collector.cancel()


async def _report_download(models: LLMService) -> None:
    """Follows the embedded model from the terminal, until it is there or plainly not coming."""
    shown = ""
    while True:
        await asyncio.sleep(3)
        local = models.describe_local()
        if local.download is None:
            if shown:
                announce(local.detail)
            return
        done = local.download.fraction
        line = local.download.message + ("" if done is None else f" ({int(done * 10) * 10}%)")
        if line != shown:
            announce(shown := line)
