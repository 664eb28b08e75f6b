"""The job that gives searchable documents their vectors, and so makes them ready."""

import logging
import threading
import time
from typing import Protocol

from sqlalchemy import Connection

from footnoter.core.activity import Activity
from footnoter.core.model import Embedder
from footnoter.core.pages import in_context
from footnoter.jobs import JobInterruptedError
from footnoter.jobs.failures import is_passing
from footnoter.library.catalog import Catalog
from footnoter.store import documents as stored
from footnoter.store import job_takers, vectors, waiting
from footnoter.store.database import Database
from footnoter.store.documents import DocumentRow

logger = logging.getLogger(__name__)

# A question that arrives shares the processor with at most one batch.
_BATCH = 16
_LONGEST_PAUSE_SECONDS = 10
_POLL_SECONDS = 0.05
# After this long, a document lets shorter ones go first.
_SLICE_SECONDS = 1
_FAILED = "Embedding failed (see the log), and is tried again at the next start."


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
        self._adopting = threading.Lock()
        self._last_passage = 0

    def adopt_model(self) -> None:
        """Once this process's model has loaded and is the library's, documents without its vectors get them."""
        embedder = self._embedder
        if not (embedder and embedder.ready):
            return
        with self._adopting:
            if not self._may_embed():
                self._model_in_use = None
            elif embedder.name != self._model_in_use:
                with self._database.writing() as connection:
                    owners = stored.reopen_for_model(connection, embedder.name)
                self._model_in_use = embedder.name
                for owner in owners:
                    self._catalog.changed(owner)

    def advance(self, document_id: str) -> None:
        """A slice of the document's passages."""
        embedder = self._embedder
        while embedder and not (embedder.ready or embedder.problem or self._stopping.is_set()):
            embedder.wait(_POLL_SECONDS)
        if not self._may_embed():
            # Pausing keeps this process from taking one job after another that it can't do.
            self._stopping.wait(_SLICE_SECONDS)
            raise JobInterruptedError
        deadline = time.monotonic() + _SLICE_SECONDS
        while not self._stopping.is_set() and (row := self._wanting(document_id)):
            if embedder and embedder.ready:
                self._embed_batch(embedder, row)
            else:
                self._finish(row, problem=embedder.problem if embedder else None)
            if time.monotonic() > deadline:
                return

    def give_up(self, document_id: str) -> None:
        if row := self._wanting(document_id):
            self._finish(row, problem=_FAILED)

    @property
    def _model(self) -> str | None:
        return self._embedder.name if self._embedder else None

    def _may_embed(self) -> bool:
        with self._database.reading() as connection:
            return job_takers.may_embed(connection, self._model)

    def _wanting(self, document_id: str) -> DocumentRow | None:
        with self._database.reading() as connection:
            row = stored.get(connection, document_id)
        return row if row and waiting.wants_vectors(row) else None

    def _is_current(self, connection: Connection, row: DocumentRow) -> bool:
        """False if another process has gone on with the document, or with another model."""
        return stored.get(connection, row.id) == row and job_takers.may_embed(connection, self._model)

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
                if self._is_current(connection, row):
                    vectors.put(connection, row.owner, embedder.name, ids, embedded)
        except Exception as error:
            if is_passing(error):
                raise
            logger.exception("Could not embed document %s.", row.id)
            self._finish(row, problem=_FAILED)

    def _give_way(self) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while not self._activity.wait_until_quiet(_POLL_SECONDS):
            if self._stopping.is_set() or time.monotonic() > deadline:
                return

    def _finish(self, row: DocumentRow, model: str | None = None, problem: str | None = None) -> None:
        with self._database.writing() as connection:
            if not self._is_current(connection, row):
                return
            stored.update(
                connection, row.id, status="ready", embedding_model=model, embedding_problem=problem
            )
        self._catalog.changed(row.owner, row.id)
