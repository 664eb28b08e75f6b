"""Reads whole documents for a comparison, within a time budget, and says how far it got."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, inf

from footnoter.core.documents import Document, Library, Passage
from footnoter.core.events import Emit, Progress
from footnoter.core.results import Coverage
from footnoter.orchestrator.comparison.statements import Statement, StatementReader
from footnoter.orchestrator.comparison.values import values_in

_PASSAGES_AT_ONCE = 100
_LONGEST_TITLE = 80


class Budget:
    def __init__(self, seconds: float, thorough: bool | None) -> None:
        self._deadline = inf if thorough else time.monotonic() + seconds

    @property
    def spent(self) -> bool:
        return time.monotonic() >= self._deadline


@dataclass
class Reading:
    document: Document
    statements: list[Statement] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)
    seconds_for_all: int | None = None

    @property
    def title(self) -> str:
        """Empty when the document opens with a fact, which a reader may have taken for its title."""
        opening = self.statements[0] if self.statements else None
        first_line = opening.passage.text.lstrip().partition("\n")[0] if opening else ""
        is_title = (
            len(first_line) < _LONGEST_TITLE and not first_line.endswith(".") and "\t" not in first_line
        )
        title = self.document.title or (first_line if is_title else "")
        values = values_in(opening.body if opening and title.startswith(f"{opening.label}:") else "")
        # "Halden: quotation for the DW-400" names a model, and states nothing.
        is_fact = values.amounts or any(not code.is_version or code.start == 0 for code in values.codes)
        return "" if is_fact else title

    @property
    def gap(self) -> str:
        """Why the document's silence proves nothing. Empty after a full read."""
        if self.document.pending_pages:
            return "some pages are still being read"
        if self.document.unreadable_pages:
            return "some pages could not be read"
        return "some pages were left out" if self.left_out else ""

    def coverage(self) -> Coverage:
        document = self.document
        missed = {*document.unreadable_pages, *document.pending_pages, *self.left_out}
        return Coverage(
            document=document.filename,
            document_id=document.id,
            pages=document.pages,
            read=[page for page in range(1, document.pages + 1) if page not in missed],
            unreadable=document.unreadable_pages,
            pending=document.pending_pages,
            left_out=self.left_out,
            complete=not missed,
            thorough_seconds=self.seconds_for_all,
        )


async def read_document(
    document: Document,
    library: Library,
    budget: Budget,
    emit: Emit,
    keep: Callable[[Statement], None] = lambda _: None,
) -> Reading:
    """`keep` is given each statement, in a worker thread."""
    passages = await library.passages(document.id)
    reading, reader = Reading(document), StatementReader()
    started = time.monotonic()

    def read(batch: Sequence[Passage]) -> None:
        for statement in (statement for passage in batch for statement in reader.read(passage)):
            reading.statements.append(statement)
            keep(statement)

    for done in range(0, len(passages), _PASSAGES_AT_ONCE):
        if done and budget.spent:
            reading.left_out = sorted({passage.page for passage in passages[done:]})
            reading.seconds_for_all = ceil((time.monotonic() - started) * len(passages) / done)
            break
        if done:
            emit(Progress(message=f"Reading {document.filename}", fraction=done / len(passages)))
        await asyncio.to_thread(read, passages[done : done + _PASSAGES_AT_ONCE])
    return reading
