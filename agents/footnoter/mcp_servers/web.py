"""Calls a web API for a bundled server. Every failure names the service, the cause and what to do."""

import asyncio
import json
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.quoting import inline

TIMEOUT_SECONDS = 20
MAX_REPLY_MEGABYTES = 10
# A service that asks for a longer pause is reported, since a person is waiting.
_LONGEST_PAUSE_SECONDS = 3
_MOST_REASON_CHARACTERS = 200

Shape = TypeVar("Shape", bound=BaseModel)


class ServiceError(FootnoterError):
    """`status` is None when no reply came."""

    def __init__(self, detail: str, status: int | None = None, body: bytes = b"") -> None:
        super().__init__("service_failed", detail)
        self.status = status
        self.body = body


@dataclass(frozen=True)
class Reply:
    service: str
    body: bytes
    headers: httpx.Headers

    def shaped(self, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate_json(self.body)
        except ValidationError:
            raise ServiceError(
                f"{self.service} sent a reply that is not in its documented form. Check its base URL."
            ) from None


@dataclass(frozen=True)
class WebService:
    name: str
    base_url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    # What to do about a 401 or 403.
    if_refused: str = ""

    async def get(self, path: str, **parameters: Any) -> Reply:
        return await self.send("GET", path, params={k: v for k, v in parameters.items() if v is not None})

    async def send(self, method: str, path: str, **options: Any) -> Reply:
        """Only for requests that are safe to repeat. The caller quotes whatever it puts in `path`."""
        status, reply = await self._exchange(method, path, options)
        if (pause := _pause(status, reply.headers)) is not None and pause <= _LONGEST_PAUSE_SECONDS:
            await asyncio.sleep(pause)
            status, reply = await self._exchange(method, path, options)
        if status >= 300:
            raise ServiceError(self._explain(status, reply), status, reply.body)
        return reply

    async def _exchange(self, method: str, path: str, options: Mapping[str, Any]) -> tuple[int, Reply]:
        body = bytearray()
        try:
            client = await asyncio.to_thread(self._client)
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                client,
                client.stream(method, path, **options) as got,
            ):
                async for piece in got.aiter_bytes():
                    body += piece
                    if len(body) > MAX_REPLY_MEGABYTES * 2**20:
                        raise ServiceError(f"{self.name} sent over {MAX_REPLY_MEGABYTES} MB. Ask for less.")
        except TimeoutError:
            raise ServiceError(f"{self.name} did not answer within {TIMEOUT_SECONDS} s. Try again.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # The error's own text may hold the address, and with it a key.
            raise ServiceError(
                f"{self.name} could not be reached ({type(error).__name__}). Check the network and its base URL."
            ) from None
        return got.status_code, Reply(self.name, bytes(body), got.headers)

    def _client(self) -> httpx.AsyncClient:
        """Blocks the first time, while the certificate store is read."""
        return httpx.AsyncClient(
            base_url=self.base_url,
            headers={"User-Agent": f"footnoter/{version('footnoter')}", **self.headers},
            verify=_certificates(),
            follow_redirects=True,
            timeout=None,
        )

    def _explain(self, status: int, reply: Reply) -> str:
        if (pause := _pause(status, reply.headers)) is not None or status == 429:
            when = f"in {pause:.0f} s" if pause else "later"
            return f"{self.name} is limiting requests. Try again {when}."
        reason = _reason(reply.body)
        for value in self.headers.values():
            reason = reason.replace(value.rpartition(" ")[2] or "***", "***")
        advice = self.if_refused if status in (401, 403) else "Try again later." if status >= 500 else ""
        said = f": {inline(reason, _MOST_REASON_CHARACTERS).rstrip('.')}" if reason else ""
        return f"{self.name} answered {status}{said}. {advice}".strip()


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _pause(status: int, headers: httpx.Headers) -> float | None:
    """How long a rate limit asks us to wait, if it says."""
    if status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    if (
        headers.get("x-ratelimit-remaining") == "0"
        and (reset := headers.get("x-ratelimit-reset", "")).isdecimal()
    ):
        return max(0.0, float(reset) - time.time())
    return None


def _reason(body: bytes) -> str:
    """The services differ in where they put an error's text."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return ""
    while isinstance(found, dict):
        keys = ("reason", "message", "error_description", "detail", "error")
        found = next((found[key] for key in keys if isinstance(found.get(key), str | dict)), None)
    return " ".join(found.split()) if isinstance(found, str) else ""
