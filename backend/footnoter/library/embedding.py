"""The job that gives searchable documents their vectors, and so makes them ready."""

import logging
import threading
import time
from typing import Protocol

from footnoter.core.activity import Activity
from footnoter.core.model import Embedder
from footnoter.core.pages import in_context
from footnoter.library.catalog import Catalog
from footnoter.store import documents as stored
from footnoter.store import vectors
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow

logger = logging.getLogger(__name__)

# A question that arrives shares the processor with at most one batch.
_BATCH = 16
_LONGEST_PAUSE_SECONDS = 10
_POLL_SECONDS = 0.05


class LoadingEmbedder(Embedder, Protocol):
    """An embedder whose model loads in the background."""

    @property
    def problem(self) -> str | None:
        """Why the model can't be had."""
        ...

    def wait(self, timeout: float) -> bool:
        """Block until the model has loaded or failed."""
        ...


class VectorBuilder:
    def __init__(
        self,
        database: Database,
        catalog: Catalog,
        embedder: LoadingEmbedder | None,
        activity: Activity,
        stopping: threading.Event,
    ) -> None:
        self._database = database
        self._catalog = catalog
        self._embedder = embedder
        self._activity = activity
        self._stopping = stopping
        self._model_in_use: str | None = None
        self._last_passage = 0

    @property
    def has_new_model(self) -> bool:
        """Whether a model has turned up that `build` has not yet seen."""
        embedder = self._embedder
        return embedder is not None and embedder.ready and embedder.name != self._model_in_use

    def build(self) -> None:
        """Work until no document is waiting. Short ones go first, so none waits behind a book."""
        embedder = self._embedder
        while embedder and not (embedder.ready or embedder.problem or self._stopping.is_set()):
            embedder.wait(_POLL_SECONDS)
        while not self._stopping.is_set():
            if embedder and self.has_new_model:
                self._adopt(embedder.name)
            with self._database.reading() as connection:
                row = stored.shortest_searchable(connection)
            if row is None:
                return
            if embedder and embedder.ready:
                self._embed_batch(embedder, row)
            else:
                self._finish(row, problem=embedder.problem if embedder else None)

    def _adopt(self, model: str) -> None:
        with self._database.writing() as connection:
            owners = stored.reopen_for_model(connection, model)
        self._model_in_use = model
        for owner in owners:
            self._catalog.changed(owner)

    def _embed_batch(self, embedder: Embedder, row: DocumentRow) -> None:
        with self._database.reading() as connection:
            # Looking from the first passage for every batch would take quadratic time.
            ids = vectors.missing(connection, row.id, embedder.name, _BATCH, after=self._last_passage)
            ids = ids or vectors.missing(connection, row.id, embedder.name, _BATCH)
            self._last_passage = max(ids, default=0)
            passages = stored.passages_by_id(connection, row.owner, ids)
        if not ids:
            self._finish(row, model=embedder.name)
            return
        self._give_way()
        if self._stopping.is_set():
            return
        try:
            batch = (passages[n] for n in ids)
            embedded = embedder.embed_passages([in_context(p.text, p.section, p.context) for p in batch])
            with self._database.writing() as connection:
                if stored.get(connection, row.id):
                    vectors.put(connection, row.owner, embedder.name, ids, embedded)
        except Exception:
            logger.exception("Could not embed document %s.", row.id)
            self._finish(row, problem="Embedding failed (see the log), and is tried again at the next start.")

    def _give_way(self) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while not self._activity.wait_until_quiet(_POLL_SECONDS):
            if self._stopping.is_set() or time.monotonic() > deadline:
                return

    def _finish(self, row: DocumentRow, model: str | None = None, problem: str | None = None) -> None:
        with self._database.writing() as connection:
            stored.update(
                connection, row.id, status="ready", embedding_model=model, embedding_problem=problem
            )
        self._catalog.changed(row.owner, row.id)
