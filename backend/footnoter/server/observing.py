"""Gives each request an id, counts it and logs it."""

import logging
import re
import secrets
import time

from fastapi.telemetry import TelemetryConfig
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoter.core.watching import traceparent
from footnoter.telemetry.logs import request_id
from footnoter.telemetry.spans import TRACEPARENT

# FastAPI's spans and logs would hold paths and bodies, whatever FOOTNOTER_TRACE_CONTENT says.
NO_FRAMEWORK_TELEMETRY = TelemetryConfig(auto_configure=False, tracing=False, metrics=False, logs=False)

_SANE_ID = re.compile(rb"[\w.:=/+@-]{1,128}")
# They are asked all day long.
_ROUTINE = ("/health", "/metrics", "/static")
# Only FastAPI's own routes name themselves in the scope.
_PLAIN_ROUTES = ("/mcp", "/openapi.json")
# What nginx logs when the client leaves before the answer.
_UNANSWERED = 499

logger = logging.getLogger("footnoter.requests")


class ObserveRequests:
    """Goes outside the guards, so that their refusals and a 500 are seen too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = dict(scope["headers"])
        id = headers.get(b"x-request-id", b"")
        id = id if _SANE_ID.fullmatch(id) else secrets.token_hex(8).encode()
        parent = TRACEPARENT.fullmatch(headers.get(b"traceparent", b"").decode("latin-1"))
        # Each request has a task of its own, in which uvicorn goes on to log a crash, so these are not reset.
        request_id.set(id.decode())
        traceparent.set(parent[0] if parent else None)
        metrics = scope["state"]["services"].telemetry.metrics
        status, began = _UNANSWERED, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", id)]
            await send(message)

        metrics.requests_open.inc()
        try:
            await self._app(scope, receive, send_with_id)
        finally:
            metrics.requests_open.dec()
            method, route, seconds = scope["method"], _template(scope), time.perf_counter() - began
            metrics.count_request(method, route, status, seconds)
            if logger.isEnabledFor(level := logging.DEBUG if route.startswith(_ROUTINE) else logging.INFO):
                fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
                logger.log(level, "%s %s %d", method, route, status, extra={"fields": fields})


def _template(scope: Scope) -> str:
    """Never the path itself, which can hold a file's name, and which a stranger can vary without end."""
    if scope["path"].startswith("/static/"):
        return "/static"
    if scope["path"] in _PLAIN_ROUTES:
        return str(scope["path"])
    return getattr(scope.get("route"), "path", "unrouted")
