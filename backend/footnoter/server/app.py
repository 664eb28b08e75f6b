"""The app factory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import TypedDict

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import ASGIApp

from footnoter.server.authentication import Authentication
from footnoter.server.completions.errors import OpenAIErrors
from footnoter.server.cors import CrossOrigin
from footnoter.server.guard import BrowserGuard
from footnoter.server.mcp_endpoint import McpEndpoint
from footnoter.server.observing import NO_FRAMEWORK_TELEMETRY, ObserveRequests
from footnoter.server.problems import PROBLEM_RESPONSES, install_problem_handlers
from footnoter.server.routes import (
    accounts,
    chat,
    completions,
    conversations,
    custom_tools,
    documents,
    memory,
    probes,
    questions,
    status,
    tools,
)
from footnoter.server.size_limits import ExplainSizeLimits
from footnoter.server.storage_faults import ExplainStorageFaults
from footnoter.server.web import serve_web_app
from footnoter.settings import Settings, load_settings
from footnoter.wiring import Services, open_services

_MEGABYTE = 1024 * 1024
_MOST_JSON_MEGABYTES = 2


class State(TypedDict):
    services: Services


class _App(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        stack: ASGIApp = ExplainSizeLimits(super().build_middleware_stack(), self.state.size_limits)
        # Inside CrossOrigin, which copies the scope and so would hide the route.
        stack = OpenAIErrors(ObserveRequests(stack))
        return CrossOrigin(stack, self.state.cors_origins) if self.state.cors_origins else stack


def create_app(settings: Settings | None = None, services: Services | None = None) -> FastAPI:
    """The app opens its own services while it runs, unless it is given some that are open already."""
    settings = settings or load_settings()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[State]:
        if services:
            yield {"services": services}
            return
        async with open_services(settings, serving=True) as opened:
            yield {"services": opened}

    app = _App(
        title="Footnoter",
        summary="Answers questions from your documents, and shows where every statement came from.",
        version=version("footnoter"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        telemetry=NO_FRAMEWORK_TELEMETRY,
        responses=PROBLEM_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=_MOST_JSON_MEGABYTES * _MEGABYTE,
    )
    app.state.cors_origins = settings.cors_origins
    app.state.size_limits = (
        f"The request is too large. A file may be {settings.max_upload_mb:g} MB (FOOTNOTER_MAX_UPLOAD_MB), "
        f"and any other body {_MOST_JSON_MEGABYTES} MB."
    )
    # One more megabyte leaves room for the multipart framing; the library holds the file to the exact limit.
    app.include_router(documents.upload_router, max_body_size=int((settings.max_upload_mb + 1) * _MEGABYTE))
    for routes in (documents, questions, conversations, chat, memory, tools, custom_tools, accounts, status):
        app.include_router(routes.router)
    app.include_router(probes.router)
    app.include_router(completions.router)
    # Without sessions, the stream that a GET asks for would stay empty and hold up a shutdown.
    app.router.routes.append(Route("/mcp", McpEndpoint(), methods=["POST"], include_in_schema=False))
    serve_web_app(app)
    install_problem_handlers(app)
    app.add_middleware(Authentication)
    app.add_middleware(ExplainStorageFaults)
    app.add_middleware(BrowserGuard, accounts=settings.auth == "accounts")
    return app
