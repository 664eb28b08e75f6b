"""One owner's documents and runs, for the MCP tools and the commands. It imports no web framework."""

from collections.abc import AsyncIterator
from typing import Protocol

from pydantic import Field

from footnoter.core.documents import Document
from footnoter.core.events import Event
from footnoter.core.results import MAX_SELECTED_DOCUMENTS, Name, Query, Request
from footnoter.core.schema import Schema
from footnoter.wiring import Services


class DocumentPage(Schema):
    documents: list[Document]
    next_cursor: str | None


class Search(Schema):
    query: Query
    documents: list[Name] | None = Field(default=None, max_length=MAX_SELECTED_DOCUMENTS)
    limit: int = Field(default=10, ge=1, le=100)
    rerank: bool | None = Field(default=None, description="`true` has the reranker read the best passages.")


class Hit(Schema):
    document: str
    document_id: str
    page: int
    text: str
    score: float
    location: str | None = None


class Hits(Schema):
    results: list[Hit]


class Access(Protocol):
    # Where the web app is, if it is being served.
    address: str | None

    async def documents(self, limit: int, cursor: str | None) -> DocumentPage: ...

    async def document(self, id_or_name: str) -> Document: ...

    async def page_text(self, document_id: str, page: int) -> str: ...

    async def search(self, search: Search) -> Hits: ...

    def ask(self, request: Request) -> AsyncIterator[Event]: ...

    async def cancel(self, run_id: str) -> None: ...


class DirectAccess:
    def __init__(self, services: Services, owner: str, address: str | None = None) -> None:
        self.address = address
        self._services = services
        self._owner = owner

    async def documents(self, limit: int, cursor: str | None) -> DocumentPage:
        documents, next_cursor = await self._services.library.list(self._owner, limit, cursor)
        return DocumentPage(documents=documents, next_cursor=next_cursor)

    async def document(self, id_or_name: str) -> Document:
        return await self._services.library.resolve(self._owner, id_or_name)

    async def page_text(self, document_id: str, page: int) -> str:
        return await self._services.library.page_text(self._owner, document_id, page)

    async def search(self, search: Search) -> Hits:
        ids = [(await self.document(name)).id for name in search.documents or ()]
        library = self._services.library.view(self._owner)
        passages = await library.search(search.query, ids or None, search.limit, bool(search.rerank))
        return Hits(results=[Hit.model_validate(passage, from_attributes=True) for passage in passages])

    async def ask(self, request: Request) -> AsyncIterator[Event]:
        runs = self._services.runs
        async for event in await runs.follow(self._owner, await runs.start(self._owner, request)):
            yield event

    async def cancel(self, run_id: str) -> None:
        await self._services.runs.cancel(self._owner, run_id)
