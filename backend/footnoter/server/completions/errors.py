"""Errors in OpenAI's shape, whichever layer they come from."""

import json
from typing import Any

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoter.core.schema import Schema

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
# Those that OpenAI's clients know by another name.
_THEIR_CODES = {"unknown_model": (404, "model_not_found"), "not_signed_in": (401, "invalid_api_key")}


class OpenAIError(Schema):
    message: str
    type: str
    param: None = None
    code: str


class OpenAIErrorBody(Schema):
    error: OpenAIError


def openai_error(status: int, code: str, detail: str, **ids: str) -> tuple[int, dict[str, Any]]:
    status, code = _THEIR_CODES.get(code, (400 if status == 422 else status, code))
    kind = "server_error" if status >= 500 else _TYPES.get(status, "invalid_request_error")
    return status, {"error": OpenAIError(message=detail, type=kind, code=code).model_dump() | ids}


class OpenAIErrors:
    """Rewrites each problem under /v1, and keeps its headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held: Headers | None = None

        async def send_or_rewrite(message: Message) -> None:
            nonlocal held
            if message["type"] == "http.response.start":
                headers = Headers(raw=message["headers"])
                held = headers if headers.get("content-type") == "application/problem+json" else None
            if held is None:
                await send(message)
            elif message["type"] == "http.response.body":
                problem = json.loads(message["body"])
                del problem["title"]
                status, body = openai_error(**problem)
                kept = {k: v for k, v in held.items() if k not in ("content-type", "content-length")}
                await JSONResponse(body, status, kept)(scope, receive, send)

        is_ours = scope["type"] == "http" and scope["path"].startswith("/v1/")
        await self._app(scope, receive, send_or_rewrite if is_ours else send)
