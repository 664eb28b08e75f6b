"""Removes a deleted document's words from the runs that quoted it."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from footnoter.core import events as ev
from footnoter.core.results import Comparison, Result, StepResult
from footnoter.core.sentences import sentence_spans
from footnoter.core.words import words
from footnoter.orchestrator.claims.labelling import without_marks
from footnoter.orchestrator.comparison.table import UNKNOWN, TableText, escaped
from footnoter.runs.ending import cancel_stored
from footnoter.runs.replay import result_so_far, stored_events
from footnoter.store import runs as store

REMOVED = "(quotation removed with its document)"
_COPIED_WORDS = 5
_CODE = re.compile(
    r"\b(?=\w*\d)(?=\w*[^\W\d])\w{5,}|\b\w+(?:[-_]\w+){2,}|\b[A-Z]{2,}[-_]\w+|\b[^\W\d]{16,}|\b[A-Z]{7,}"
)


def forget_document(db: Connection, document_id: str) -> bool:
    """Evidence, quotes and sentences that copy from the document go. What the model put in its own words stays.

    Returns whether any run had quoted it.
    """
    quoting = store.unlink_document(db, document_id)
    for run in quoting:
        # Or it would go on to store more of them.
        stopped = run.status == "running" and cancel_stored(db, run.owner, run.id)
        events = _Forgetting(document_id, stored_events(db, run.id)).cleaned()
        store.delete_events(db, run.id)
        store.add_events(db, run.owner, run.id, [(event.seq, event.model_dump_json()) for event in events])
        if run.result or stopped:
            store.update_run(db, run.id, result=result_so_far(events).model_dump_json())
    return bool(quoting)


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
            elif isinstance(event, ev.Thought):
                event.text = self._without_copies(event.text)
        self._clean_result(result)
        # The streamed pieces spell out the old answer, so one piece with the new one replaces them.
        pieces = [event for event in self._events if isinstance(event, ev.AnswerDelta)]
        for piece in pieces[-1:]:
            piece.text, piece.citations = result.answer, result.citations
        dropped = {piece.seq for piece in pieces[:-1]}
        return [e for e in self._events if e.seq not in dropped and not isinstance(e, ev.AnswerReset)]

    def _is_copied(self, sentence: str) -> bool:
        """A run of the document's words, or one of its codes, which nobody can put in other words."""
        plain = without_marks(sentence)
        said = words(plain)
        size = min(_COPIED_WORDS, len(said))
        runs = [said[start : start + size] for start in range(len(said) - size + 1)] if said else []
        runs += [words(code) for code in _CODE.findall(plain)]
        return any(f" {' '.join(run)} " in f" {self._words} " for run in runs)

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

    def _clean_comparison(self, result: Result, comparison: Comparison) -> None:
        """The verdicts stay. A row's name comes from its rule, and its reason may repeat a figure."""
        gone = {citation.n for citation in result.citations if citation.document_id == self._document_id}
        for row in comparison.rows:
            if gone.intersection(row.stated_citations):
                row.stated, row.reason = REMOVED, ""
                row.requirement = REMOVED if row.required == UNKNOWN else row.requirement
            if gone.intersection(row.required_citations):
                row.requirement, row.required, row.reason = REMOVED, REMOVED, ""
        table = TableText(comparison, [note for note in result.warnings if escaped(note) in result.answer])
        result.answer, result.claims = table.text, table.claims

    def _clean_result(self, result: Result) -> None:
        for step in result.steps:
            self._clean_step(step)
        for citation in result.citations:
            if citation.document_id == self._document_id:
                citation.quote, citation.boxes = "", []
        if result.comparison:
            self._clean_comparison(result, result.comparison)
            return
        if not result.claims:
            result.answer = self._without_copies(result.answer)
        shift = 0
        for claim in result.claims:
            text = REMOVED if self._is_copied(claim.text) else claim.text
            claim.start += shift
            result.answer = result.answer[: claim.start] + text + result.answer[claim.end + shift :]
            shift += len(text) - len(claim.text)
            claim.text, claim.end = text, claim.start + len(text)
