"""Removes a deleted document's words from the runs that quoted it."""

from collections.abc import Sequence

from sqlalchemy import Connection

from footnoter.core import events as ev
from footnoter.core.results import Result, StepResult
from footnoter.core.sentences import sentence_spans
from footnoter.core.words import words
from footnoter.orchestrator.claims.labelling import without_marks
from footnoter.runs.replay import result_so_far, stored_events
from footnoter.store import runs as store

REMOVED = "(quotation removed with its document)"


def forget_document(db: Connection, document_id: str) -> None:
    """Evidence, quotes and sentences copied word for word go. What the model put in its own words stays."""
    for run in store.unlink_document(db, document_id):
        events = _Forgetting(document_id, stored_events(db, run.id)).cleaned()
        store.delete_events(db, run.id)
        store.add_events(db, run.owner, run.id, [(event.seq, event.model_dump_json()) for event in events])
        if run.result:
            store.update_run(db, run.id, result=result_so_far(events).model_dump_json())


class _Forgetting:
    def __init__(self, document_id: str, events: Sequence[ev.Event]) -> None:
        self._document_id = document_id
        self._events = events
        found = [item for event in events if isinstance(event, ev.EvidenceFound) for item in event.evidence]
        self._words = " ".join(word for i in found if i.document_id == document_id for word in words(i.text))

    def cleaned(self) -> list[ev.Event]:
        result = result_so_far(self._events)
        for event in self._events:
            if isinstance(event, ev.EvidenceFound):
                event.evidence = [item for item in event.evidence if item.document_id != self._document_id]
            elif isinstance(event, ev.StepFinished):
                self._clean_step(event.step)
        self._clean_result(result)
        # The streamed pieces spell out the old answer, so one piece with the new one replaces them.
        pieces = [event for event in self._events if isinstance(event, ev.AnswerDelta)]
        for piece in pieces[-1:]:
            piece.text, piece.citations = result.answer, result.citations
        dropped = {piece.seq for piece in pieces[:-1]}
        return [e for e in self._events if e.seq not in dropped and not isinstance(e, ev.AnswerReset)]

    def _is_copied(self, sentence: str) -> bool:
        said = " ".join(words(without_marks(sentence)))
        return bool(said) and f" {said} " in f" {self._words} "

    def _without_copies(self, text: str) -> str:
        lines = []
        for line in text.split("\n"):
            for start, end in reversed(list(sentence_spans(line))):
                if self._is_copied(line[start:end]):
                    line = line[:start] + REMOVED + line[end:]
            lines.append(line)
        return "\n".join(lines)

    def _clean_step(self, step: StepResult) -> None:
        step.answer = self._without_copies(step.answer)

    def _clean_result(self, result: Result) -> None:
        for step in result.steps:
            self._clean_step(step)
        for citation in result.citations:
            if citation.document_id == self._document_id:
                citation.quote, citation.boxes = "", []
        if not result.claims:
            result.answer = self._without_copies(result.answer)
        shift = 0
        for claim in result.claims:
            text = REMOVED if self._is_copied(claim.text) else claim.text
            claim.start += shift
            result.answer = result.answer[: claim.start] + text + result.answer[claim.end + shift :]
            shift += len(text) - len(claim.text)
            claim.text, claim.end = text, claim.start + len(text)
