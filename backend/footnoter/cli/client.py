"""How a command reaches Footnoter: in its own process, or through the server that holds the data folder."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, BinaryIO, Protocol
from urllib.parse import quote

import httpx

from footnoter.core.documents import Document
from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event, RunFinished
from footnoter.core.results import Decision, Request
from footnoter.data_folder import server_address
from footnoter.library.catalog import unknown_document
from footnoter.runs.replay import read_event
from footnoter.server.access import Access, DirectAccess, DocumentPage, Hits, Search
from footnoter.settings import Settings
from footnoter.telemetry.logs import configure_logging
from footnoter.wiring import Services, open_services


class Client(Access, Protocol):
    async def upload(self, filename: str, content: BinaryIO, password: str | None) -> Document:
        """Returns once the document is searchable."""
        ...

    async def delete(self, document_id: str) -> None: ...

    def decide(self, pause: RunFinished, decision: Decision) -> AsyncIterator[Event]:
        """Settles the approval that the run paused for, and gives the events that follow."""
        ...


class _Embedded(DirectAccess):
    async def upload(self, filename: str, content: BinaryIO, password: str | None) -> Document:
        return await self._services.library.add(self._owner, filename, content, password)

    async def delete(self, document_id: str) -> None:
        await self._services.library.delete(self._owner, document_id)

    async def decide(self, pause: RunFinished, decision: Decision) -> AsyncIterator[Event]:
        await self._services.runs.decide(self._owner, pause.run_id, pause.result.approvals[0].id, decision)
        async for event in await self._services.runs.follow(self._owner, pause.run_id, pause.seq):
            yield event


class _Remote:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self.address: str | None = str(http.base_url).rstrip("/")
        self._http = http

    async def upload(self, filename: str, content: BinaryIO, password: str | None) -> Document:
        form = {"password": password} if password else None
        return await self._document("POST", "/api/upload", files={"file": (filename, content)}, data=form)

    async def documents(self, limit: int, cursor: str | None) -> DocumentPage:
        query = {"limit": limit, "cursor": cursor or ""}
        return DocumentPage.model_validate(await self._json("GET", "/api/documents", params=query))

    async def document(self, id_or_name: str) -> Document:
        # No document has such a name, and in a path it would lead to another route.
        if "/" in id_or_name or id_or_name in ("", ".", ".."):
            raise unknown_document(id_or_name)
        return await self._document("GET", f"/api/documents/{quote(id_or_name, safe='')}")

    async def page_text(self, document_id: str, page: int) -> str:
        return str((await self._json("GET", f"/api/documents/{document_id}/pages/{page}"))["text"])

    async def search(self, search: Search) -> Hits:
        return Hits.model_validate(await self._json("POST", "/api/search", json=search.model_dump()))

    async def delete(self, document_id: str) -> None:
        await self._document("DELETE", f"/api/documents/{document_id}")

    async def _document(self, method: str, path: str, **options: Any) -> Document:
        return Document.model_validate(await self._json(method, path, **options))

    async def _json(self, method: str, path: str, **options: Any) -> Any:
        response = await self._http.request(method, path, **options)
        await _raise_problem(response)
        return response.json()

    def ask(self, request: Request) -> AsyncIterator[Event]:
        return self._events("POST", "/orchestrate/stream", json=request.model_dump())

    async def decide(self, pause: RunFinished, decision: Decision) -> AsyncIterator[Event]:
        path = f"/runs/{pause.run_id}/approvals/{pause.result.approvals[0].id}?wait=false"
        await _raise_problem(await self._http.post(path, json=decision.model_dump()))
        async for event in self._events(
            "GET", f"/runs/{pause.run_id}/events", headers={"Last-Event-ID": str(pause.seq)}
        ):
            yield event

    async def _events(self, method: str, path: str, **options: Any) -> AsyncIterator[Event]:
        async with self._http.stream(method, path, **options) as response:
            await _raise_problem(response)
            # `aiter_lines` would also split at separators that JSON leaves unescaped.
            pending = b""
            async for chunk in response.aiter_bytes():
                *lines, pending = (pending + chunk).split(b"\n")
                for line in lines:
                    if line.startswith(b"data:"):
                        yield read_event(line.removeprefix(b"data:"))

    async def cancel(self, run_id: str) -> None:
        await self._http.post(f"/runs/{run_id}/cancel")


def _key_needed() -> FootnoterError:
    return FootnoterError(
        "not_signed_in",
        "Accounts are on, so set FOOTNOTER_API_KEY to a key that has not been revoked. "
        "The web app's settings make one, and so does `footnoter users key NAME`.",
    )


async def _embedded(services: Services) -> Client:
    if (caller := await services.accounts.identify(services.settings.api_key)) is None:
        raise _key_needed()
    return _Embedded(services, caller.owner)


async def _raise_problem(response: httpx.Response) -> None:
    if response.is_error:
        await response.aread()
        if "problem+json" not in response.headers.get("content-type", ""):
            response.raise_for_status()
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise _key_needed()
        raise FootnoterError(response.json()["code"], response.json()["detail"])


def unreachable(settings: Settings, error: httpx.HTTPError) -> FootnoterError:
    detail = f"The server that holds {settings.data_dir} did not answer ({error}). Restart it."
    return FootnoterError("server_unreachable", detail)


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Client]:
    configure_logging(settings, serving=False)
    async with AsyncExitStack() as stack:
        try:
            yield await _open(settings, stack)
        except httpx.HTTPError as error:
            raise unreachable(settings, error) from error


async def _open(settings: Settings, stack: AsyncExitStack) -> Client:
    waiting = False
    while True:
        try:
            return await _embedded(await stack.enter_async_context(open_services(settings)))
        except FootnoterError as error:
            if error.code != "data_folder_in_use":
                raise
        if address := server_address(settings.data_dir):
            key = settings.api_key or ""
            # One that no header could carry is no key of ours.
            headers = {"Authorization": f"Bearer {key}"} if re.fullmatch(r"[!-~]+", key) else None
            http = httpx.AsyncClient(
                base_url=address, headers=headers, timeout=httpx.Timeout(None, connect=5), trust_env=False
            )
            return _Remote(await stack.enter_async_context(http))
        if not waiting:
            print(f"Waiting for another command to finish with {settings.data_dir}", file=sys.stderr)
            waiting = True
        await asyncio.sleep(0.3)
