"""One owner's documents, as agents see them."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from footnoter.core.computing import compute
from footnoter.core.documents import Box, Document, Passage
from footnoter.core.errors import FootnoterError
from footnoter.core.watching import Search, reporting
from footnoter.jobs import JobInterruptedError
from footnoter.library.catalog import Catalog
from footnoter.library.ocr.words import boxes_of
from footnoter.library.respelling import find_again
from footnoter.library.search import Searcher
from footnoter.library.workers import WorkerPool
from footnoter.store import documents as stored
from footnoter.store.database import Database
from footnoter.store.drawn_pages import drawn_page
from footnoter.store.files import FileStore

# They mostly wait for the one worker, and would otherwise use up the threads that reads and writes run in.
_LOCATING = ThreadPoolExecutor(4, thread_name_prefix="locating")


@dataclass(frozen=True)
class LibraryView:
    owner: str
    database: Database
    files: FileStore
    catalog: Catalog
    searcher: Searcher
    locators: WorkerPool
    # A view serves one request, whose offsets count from these even if their pages are read again meanwhile.
    _given: list[Passage] = field(default_factory=list)

    async def documents(self) -> Mapping[str, Document]:
        return await self.catalog.documents(self.owner)

    async def search(
        self, query: str, document_ids: Sequence[str] | None = None, limit: int = 10, rerank: bool = False
    ) -> list[Passage]:
        chosen = document_ids or None
        with reporting(Search(query, limit)) as search:
            found = search.found = await compute(
                partial(self.searcher.search, self.owner, query, chosen, limit, rerank)
            )
        return self._give(found)

    async def passages(self, document_id: str) -> list[Passage]:
        found = await self.database.read(lambda c: stored.passages_of(c, self.owner, document_id))
        return self._give(found)

    async def closeness(self, query: str, texts: Sequence[str]) -> list[float]:
        return await asyncio.to_thread(self.searcher.closeness, query, texts)

    async def relevance(self, query: str, texts: Sequence[str]) -> list[float]:
        return await asyncio.to_thread(self.searcher.relevance, query, texts)

    async def locate(self, document_id: str, page: int, start: int, end: int) -> list[Box]:
        return await compute(partial(self._locate, document_id, page, start, end), _LOCATING)

    async def location(self, document_id: str, page: int, start: int) -> str | None:
        found = await self.database.read(lambda c: stored.page(c, self.owner, document_id, page))
        return found.place_of(start) if found else None

    def _give(self, passages: list[Passage]) -> list[Passage]:
        self._given.extend(passages)
        self.catalog.consulted_at.update(dict.fromkeys((p.document_id for p in passages), time.monotonic()))
        return passages

    def _locate(self, document_id: str, page: int, start: int, end: int) -> list[Box]:
        with self.database.reading() as connection:
            drawn = drawn_page(connection, self.owner, document_id, page)
        if not (drawn and (text := drawn.text)) or not 0 <= start < end:
            return []
        start, end = self._span_today(document_id, page, start, end, text)
        recognised = boxes_of(drawn.words, start, end)
        if recognised or not drawn.is_pdf:
            return recognised
        try:
            path = str(self.files.fetch(document_id))
            boxes = self.locators.call(
                "locate", path=path, page=page, before=text[:start], quote=text[start:end]
            )
        except (FootnoterError, JobInterruptedError):
            return []
        return [(left, top, right, bottom) for left, top, right, bottom in boxes]

    def _span_today(self, document_id: str, page: int, start: int, end: int, text: str) -> tuple[int, int]:
        for given in reversed(self._given):
            if (given.document_id, given.page) == (document_id, page) and given.start <= start < given.end:
                if text.startswith(given.text, given.start):
                    break
                quote = given.text[start - given.start : end - given.start]
                return find_again(text, quote, start) or (0, 0)
        return start, end
