"""The evidence of one run."""

from collections.abc import Mapping, Sequence
from copy import copy
from itertools import count

from footnoter.core.documents import Document
from footnoter.core.events import Emit, Event, EvidenceFound
from footnoter.core.results import Evidence
from footnoter.orchestrator.claims.support import Source


class Ledger:
    def __init__(self, documents: Mapping[str, Document], emit: Emit, earlier: Sequence[Event] = ()) -> None:
        self.sources: list[Source] = []
        self._documents = documents
        self._emit = emit
        for event in earlier:
            if isinstance(event, EvidenceFound):
                self.keep(event.evidence)
        self._numbers = count(max((source.evidence.n for source in self.sources), default=0) + 1)

    def add(self, found: Sequence[Evidence], position: int | None = None) -> list[Evidence]:
        numbered = [item.model_copy(update={"n": next(self._numbers)}) for item in found]
        if numbered:
            self.keep(numbered)
            self._emit(EvidenceFound(evidence=numbered, position=position))
        return numbered

    def branch(self, emit: Emit) -> "Ledger":
        """For a step that runs beside others. It has its own sources, and takes its numbers from the same run."""
        branch = copy(self)
        branch.sources, branch._emit = list(self.sources), emit
        return branch

    def keep(self, numbered: Sequence[Evidence]) -> None:
        for item in numbered:
            document = self._documents.get(item.document_id or "")
            self.sources.append(Source(item, document.title if document else ""))
