"""The evidence of one run."""

from collections.abc import Mapping, Sequence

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
                self._keep(event.evidence)

    def add(self, found: Sequence[Evidence]) -> list[Evidence]:
        first = max((source.evidence.n for source in self.sources), default=0) + 1
        numbered = [item.model_copy(update={"n": n}) for n, item in enumerate(found, first)]
        if numbered:
            self._keep(numbered)
            self._emit(EvidenceFound(evidence=numbered))
        return numbered

    def _keep(self, numbered: Sequence[Evidence]) -> None:
        for item in numbered:
            document = self._documents.get(item.document_id or "")
            self.sources.append(Source(item, document.title if document else ""))
