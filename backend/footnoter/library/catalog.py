"""Every owner's documents, held in memory, and word of when they change."""

import asyncio
import threading
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import groupby

from footnoter.core.documents import Document, Problem
from footnoter.core.errors import FootnoterError
from footnoter.store import documents as stored
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow
from footnoter.store.vectors import VectorIndex


def describe(row: DocumentRow) -> Document:
    warnings = list(row.warnings)
    if row.unreadable_pages:
        warnings.append(
            f"{_pages_have(row.unreadable_pages)} no text that could be read, or only some (blank, damaged, "
            "or too unclear for OCR). What was not read can't be searched or cited."
        )
    if row.skipped_pages:
        warnings.append(
            f"{_pages_have(row.skipped_pages)} not been read, since OCR is off or can't start. "
            "Set FOOTNOTER_OCR=true, check it with `footnoter doctor`, and restart."
        )
    work = row.work_done + row.work_left
    if row.embedding_problem:
        warnings.append(f"Search uses keywords only for this document. {row.embedding_problem}")
    return Document(
        id=row.id,
        filename=row.filename,
        title=row.title,
        media_type=row.media_type,
        pages=row.pages,
        characters=row.characters,
        uploaded_at=datetime.fromtimestamp(row.uploaded_at, UTC),
        status=row.status,
        warnings=warnings,
        error=Problem(**row.error) if row.error else None,
        unreadable_pages=sorted(row.unreadable_pages + row.skipped_pages),
        pending_pages=row.pending_pages,
        progress=round(row.work_done / work, 3) if work else None,
    )


def _pages_have(numbers: Sequence[int]) -> str:
    return ("Page {} has" if len(numbers) == 1 else "Pages {} have").format(_ranges(numbers))


def _ranges(numbers: Sequence[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def unknown_document(name: str) -> FootnoterError:
    return FootnoterError(
        "unknown_document", f"There is no document {name[:300]!r}. Use an id or file name from the list."
    )


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Catalog:
    """Whoever commits a change to a document calls `changed` afterwards, from any thread."""

    def __init__(self, database: Database, vectors: VectorIndex) -> None:
        self._database = database
        self._vectors = vectors
        # A change replaces an owner's mapping, so one that was handed out never shifts under its reader.
        self._by_owner: dict[str, dict[str, Document]] = {}
        self._lock = threading.Lock()
        self._watchers: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        # When passages of each document were last given out, by `time.monotonic`.
        self.consulted_at: dict[str, float] = {}

    async def documents(self, owner: str) -> Mapping[str, Document]:
        cached = self._by_owner.get(owner)
        return cached if cached is not None else await asyncio.to_thread(self._load, owner)

    async def get(self, owner: str, document_id: str) -> Document:
        if document := (await self.documents(owner)).get(document_id):
            return document
        raise unknown_document(document_id)

    async def resolve(self, owner: str, name: str) -> Document:
        documents = await self.documents(owner)
        if name in documents:
            return documents[name]
        loose = _loosely(name)
        named = [document for document in documents.values() if document.filename == name] or [
            document for document in documents.values() if _loosely(document.filename) == loose
        ]
        if not named:
            raise unknown_document(name)
        if len(named) > 1:
            ids = ", ".join(document.id for document in named[:10])
            raise FootnoterError(
                "ambiguous_document", f"{len(named)} documents are named {name!r}. Use an id: {ids}."
            )
        return named[0]

    def changed(self, owner: str, document_id: str | None = None) -> None:
        """Without an id, any of the owner's documents may have changed."""
        self._vectors.invalidate(owner)
        with self._lock:
            if document_id is None:
                self._by_owner.pop(owner, None)
            elif owner in self._by_owner:
                with self._database.reading() as connection:
                    row = stored.get(connection, document_id)
                documents = dict(self._by_owner[owner])
                if row:
                    documents[document_id] = describe(row)
                else:
                    documents.pop(document_id, None)
                self._by_owner[owner] = documents
        self.wake_watchers()

    def wake_watchers(self) -> None:
        for event, loop in self._watchers.copy().items():
            loop.call_soon_threadsafe(event.set)

    @contextmanager
    def watch(self) -> Iterator[asyncio.Event]:
        """An event that is set at every change."""
        event = asyncio.Event()
        self._watchers[event] = asyncio.get_running_loop()
        try:
            yield event
        finally:
            del self._watchers[event]

    def _load(self, owner: str) -> Mapping[str, Document]:
        with self._lock:
            if owner not in self._by_owner:
                with self._database.reading() as connection:
                    self._by_owner[owner] = {r.id: describe(r) for r in stored.of_owner(connection, owner)}
            return self._by_owner[owner]
