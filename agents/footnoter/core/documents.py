"""Documents as agents see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from pydantic import Field

from footnoter.core.schema import Schema

DocumentStatus = Literal["reading", "searchable", "ready", "failed"]

# Left, top, right and bottom, as fractions of the page as displayed.
Box = tuple[float, float, float, float]


class Problem(Schema):
    code: str
    detail: str


class Document(Schema):
    id: str
    filename: str
    title: str = ""
    media_type: str = "application/pdf"
    pages: int
    characters: int
    uploaded_at: datetime
    status: DocumentStatus
    warnings: list[str] = []
    error: Problem | None = None
    unreadable_pages: list[int] = []
    pending_pages: list[int] = Field(default=[], description="Those that still wait for OCR.")
    progress: float | None = Field(default=None, description="The share of background reading that is done.")


@dataclass(frozen=True)
class Passage:
    """A span of one page: `text` is exactly the page's text from `start` to `end`."""

    document_id: str
    document: str
    page: int
    start: int
    end: int
    text: str
    # What a reader needs beside the text, such as its section title or a table's header. Not quotable.
    context: str = ""
    # Set by search. `score` only orders one result list; `similarity` is the cosine, once vectors exist.
    score: float = 0.0
    similarity: float | None = None
    # The titles of the sections that it stands in, outermost first, joined by " > ".
    section: str = ""
    # Where it starts, in a format that has no fixed pages: a slide, a sheet and row, or a heading.
    location: str | None = None


class Library(Protocol):
    """One owner's documents."""

    async def documents(self) -> Mapping[str, Document]:
        """Every document by id, oldest first. Cheap enough to call on every question."""
        ...

    async def search(
        self, query: str, document_ids: Sequence[str] | None = None, limit: int = 10, rerank: bool = False
    ) -> list[Passage]:
        """The best passages first, from all documents when none are given. `rerank` is slower and better."""
        ...

    async def passages(self, document_id: str) -> list[Passage]:
        """The whole document in reading order, without overlap."""
        ...

    async def closeness(self, query: str, texts: Sequence[str]) -> list[float]:
        """The cosine of each text to the query; empty without embeddings."""
        ...

    async def relevance(self, query: str, texts: Sequence[str]) -> list[float]:
        """The reranker's score for each text, above zero when it answers the query; empty without one."""
        ...

    async def locate(self, document_id: str, page: int, start: int, end: int) -> list[Box]:
        """One box per line of that span of the page's text; empty when it can't be placed."""
        ...

    async def location(self, document_id: str, page: int, start: int) -> str | None:
        """The slide, sheet and row, or heading at that point of the page's text."""
        ...


class NoDocuments:
    """The library of a run that has none."""

    async def documents(self) -> Mapping[str, Document]:
        return {}

    async def search(
        self, query: str, document_ids: Sequence[str] | None = None, limit: int = 10, rerank: bool = False
    ) -> list[Passage]:
        return []

    async def passages(self, document_id: str) -> list[Passage]:
        return []

    async def closeness(self, query: str, texts: Sequence[str]) -> list[float]:
        return []

    async def relevance(self, query: str, texts: Sequence[str]) -> list[float]:
        return []

    async def locate(self, document_id: str, page: int, start: int, end: int) -> list[Box]:
        return []

    async def location(self, document_id: str, page: int, start: int) -> str | None:
        return None
