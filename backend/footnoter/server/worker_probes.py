"""The port of `footnoter worker`: the two probes and `/metrics`, and nothing else."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from footnoter.accounts.service import Accounts
from footnoter.server.authentication import Authentication
from footnoter.server.guard import BrowserGuard
from footnoter.server.observing import NO_FRAMEWORK_TELEMETRY, ObserveRequests
from footnoter.server.problems import install_problem_handlers
from footnoter.server.routes import probes
from footnoter.server.storage_faults import ExplainStorageFaults
from footnoter.settings import Settings
from footnoter.telemetry.readiness import Readiness
from footnoter.telemetry.service import Telemetry
from footnoter.wiring import Backend


@dataclass(frozen=True)
class _WorkerServices:
    """The part of `Services` that these routes and their middleware use."""

    settings: Settings
    accounts: Accounts
    readiness: Readiness
    telemetry: Telemetry


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # They are the worker's, and the port stays open while it drains.
        yield


@asynccontextmanager
async def serving_probes(
    settings: Settings, backend: Backend, listener: socket.socket, is_draining: Callable[[], bool]
) -> AsyncIterator[None]:
    services = _WorkerServices(settings, backend.accounts, backend.readiness(is_draining), backend.telemetry)
    server = _Server(uvicorn.Config(_app(services), log_config=None, timeout_graceful_shutdown=1))
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await serving


def _app(services: _WorkerServices) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, _WorkerServices]]:
        yield {"services": services}

    app = FastAPI(lifespan=lifespan, openapi_url=None, telemetry=NO_FRAMEWORK_TELEMETRY)
    app.include_router(probes.router)
    install_problem_handlers(app)
    app.add_middleware(Authentication)
    app.add_middleware(ExplainStorageFaults)
    app.add_middleware(BrowserGuard, accounts=services.settings.auth == "accounts")
    return ObserveRequests(app)
