"""Every error as `application/problem+json`."""

import math
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from footnoter.core.errors import FootnoterError, TryLater
from footnoter.core.schema import Schema
from footnoter.store.faults import storage_fault

_CODES_BY_STATUS = {
    400: "unknown_provider unknown_model provider_not_configured model_required context_overflow "
    "invalid_cursor unknown_domain unknown_tool tool_server_off",
    401: "not_signed_in wrong_credentials",
    403: "accounts_off signup_closed token_required not_granted foreign_host foreign_origin",
    404: "unknown_document unknown_page unknown_run unknown_conversation unknown_approval unknown_attachment "
    "unknown_key unknown_memory unknown_custom_tool no_comparison",
    409: "ambiguous_document document_not_ready already_decided name_taken too_many_scripts "
    "run_cancelled username_taken too_many_keys",
    413: "too_large quota_exceeded",
    415: "unsupported_type",
    429: "rate_limited",
    500: "file_missing internal_error agent_failed",
    502: "provider_error",
    503: "filter_failed storage_unavailable files_not_shared "
    "provider_unavailable tool_server_unavailable interrupted shutting_down empty_reply unknown_agent "
    "not_ready no_worker overloaded database_unavailable sandbox_unavailable",
    504: "provider_timeout",
    507: "storage_failed",
}
_STATUS = {code: status for status, codes in _CODES_BY_STATUS.items() for code in codes.split()}
_CODE_BY_STATUS = {400: "invalid_request", 404: "unknown_route", 405: "method_not_allowed", 413: "too_large"}


class ProblemDetails(Schema):
    title: str
    status: int
    code: str
    detail: str


PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "default": {"model": ProblemDetails, "description": "An error, as `application/problem+json`."}
}


def problem(code: str, detail: str, status: int | None = None, **extra: str) -> JSONResponse:
    status = status or _STATUS.get(code, 422)
    detail = detail.encode(errors="replace").decode()
    body = ProblemDetails(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(body.model_dump() | extra, status, headers, media_type="application/problem+json")


def problem_for(error: FootnoterError, **extra: str) -> JSONResponse:
    response = problem(error.code, error.detail, None, **extra)
    if isinstance(error, TryLater):
        response.headers["Retry-After"] = str(max(1, math.ceil(error.seconds)))
    return response


def _in_words(fault: dict[str, Any]) -> str:
    if fault["type"] == "json_invalid" and isinstance(place := fault["loc"][-1], int):
        return f"The body is not valid JSON at character {place + 1}: {fault['ctx']['error']}."
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"


def install_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(FootnoterError)
    async def known(_: Request, error: FootnoterError) -> JSONResponse:
        return problem_for(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        # The input itself is left out: it may be huge, or a password.
        return problem("invalid_request", "; ".join(map(_in_words, error.errors()[:5])))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        # A form that can't be spooled to disk is reported as one that can't be parsed.
        if fault := storage_fault(error):
            return problem_for(fault)
        detail = str(error.detail)
        if error.status_code == 413:
            detail = request.app.state.size_limits
        elif error.status_code == 404:
            detail = "There is nothing at this path. /docs lists the routes."
        response = problem(_CODE_BY_STATUS.get(error.status_code, "refused"), detail, error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return problem(
            "internal_error", f"An unexpected {type(error).__name__}. The server's log has the details."
        )
