"""Every owner's documents, held in memory, and word of when they change."""

import asyncio
import threading
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import groupby

from sqlalchemy import Connection

from footnoter.core.documents import Document, Problem
from footnoter.core.errors import FootnoterError
from footnoter.store import document_versions
from footnoter.store import documents as stored
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow
from footnoter.store.notices import Notices
from footnoter.store.vectors import VectorIndex

_CHANGED = "document-changed"
_HELD_UP = "document-held-up"
# With more than this to look up, all of the owner's rows are read.
_MOST_BY_ID = 500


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


@dataclass
class _Shelf:
    # A change replaces the mapping, so one that was handed out never shifts under its reader.
    documents: dict[str, Document]
    # On SQLite, the ids that have changed since.
    stale: set[str] = field(default_factory=set)
    # On Postgres, the versions that were read.
    version: object = None
    versions: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Watch:
    loop: asyncio.AbstractEventLoop
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    # How often the storage has kept a job from going on with the document.
    setbacks: int = 0


class Catalog:
    """Whoever commits a change to a document calls `changed` afterwards, from any thread.

    On Postgres every look is checked against the rows, since word from another process comes late or never.
    """

    def __init__(self, database: Database, vectors: VectorIndex, notices: Notices) -> None:
        self._database = database
        self._vectors = vectors
        self._notices = notices
        self._shelves: dict[str, _Shelf] = {}
        self._lock = threading.Lock()
        self._watches: dict[str, tuple[Watch, ...]] = {}
        # When passages of each document were last given out, by `time.monotonic`.
        self.consulted_at: dict[str, float] = {}
        notices.subscribe(_CHANGED, self.wake_watchers)
        notices.subscribe(_HELD_UP, self._count_setback)

    async def documents(self, owner: str) -> Mapping[str, Document]:
        if self._database.is_shared:
            return await asyncio.to_thread(self._checked, owner)
        shelf = self._shelves.get(owner)
        return shelf.documents if shelf and not shelf.stale else await asyncio.to_thread(self._load, owner)

    async def find(self, owner: str, document_id: str) -> Document | None:
        """Costs the same however many documents the owner has."""
        shelf = None if self._database.is_shared else self._shelves.get(owner)
        if shelf and document_id not in shelf.stale:
            return shelf.documents.get(document_id)
        if not document_id.isprintable():
            return None
        row = await self._database.read(lambda connection: stored.get(connection, document_id))
        return describe(row) if row and row.owner == owner else None

    async def get(self, owner: str, document_id: str) -> Document:
        if document := await self.find(owner, document_id):
            return document
        raise unknown_document(document_id)

    async def resolve(self, owner: str, name: str) -> Document:
        if document := await self.find(owner, name):
            return document
        documents = await self.documents(owner)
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
                self._shelves.pop(owner, None)
            elif not self._database.is_shared and (shelf := self._shelves.get(owner)):
                shelf.stale.add(document_id)
        self.wake_watchers(document_id)
        self._notices.tell(_CHANGED, document_id or "")

    def forget(self, owner: str) -> None:
        with self._lock:
            self._shelves.pop(owner, None)
        self.wake_watchers()

    def held_up(self, document_id: str) -> None:
        self._count_setback(document_id)
        self._notices.tell(_HELD_UP, document_id)

    def wake_watchers(self, document_id: str | None = None) -> None:
        for watched in [document_id] if document_id else self._watches.copy():
            for watch in self._watches.get(watched, ()):
                watch.loop.call_soon_threadsafe(watch.changed.set)

    @contextmanager
    def watch(self, document_id: str) -> Iterator[Watch]:
        watch = Watch(asyncio.get_running_loop())
        self._watches[document_id] = (*self._watches.get(document_id, ()), watch)
        try:
            yield watch
        finally:
            self._watches[document_id] = tuple(w for w in self._watches[document_id] if w is not watch)
            if not self._watches[document_id]:
                del self._watches[document_id]

    def _count_setback(self, document_id: str | None) -> None:
        for watch in self._watches.get(document_id or "", ()):
            watch.setbacks += 1
        self.wake_watchers(document_id)

    def _load(self, owner: str) -> Mapping[str, Document]:
        with self._lock, self._database.reading() as connection:
            shelf = self._shelves.get(owner)
            if shelf is None or len(shelf.stale) > _MOST_BY_ID:
                shelf = _Shelf(_described(connection, owner))
            elif shelf.stale:
                fresh = _described(connection, owner, shelf.stale)
                shelf, gone = _Shelf(shelf.documents | fresh), shelf.stale - fresh.keys()
                for document_id in gone:
                    shelf.documents.pop(document_id, None)
            self._shelves[owner] = shelf
            return shelf.documents

    def _checked(self, owner: str) -> Mapping[str, Document]:
        old = self._shelves.get(owner) or _Shelf({})
        with self._database.reading() as connection:
            version = document_versions.of_library(connection, owner)
            if version == old.version:
                return old.documents
            versions = document_versions.of_each(connection, owner)
            stale = [id for id, stamp in versions.items() if old.versions.get(id) != stamp]
            fresh = _described(connection, owner, stale if len(stale) <= _MOST_BY_ID else None)
        documents = {id: fresh.get(id) or old.documents[id] for id in versions}
        self._vectors.invalidate(owner)
        self._shelves[owner] = _Shelf(documents, version=version, versions=versions)
        return documents


def _described(connection: Connection, owner: str, ids: Collection[str] | None = None) -> dict[str, Document]:
    if ids is None:
        rows = stored.of_owner(connection, owner)
    else:
        rows = stored.find(connection, stored.documents.c.id.in_(list(ids)))
    return {row.id: describe(row) for row in rows if row.owner == owner}
