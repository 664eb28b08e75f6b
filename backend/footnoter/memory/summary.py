"""Rolls a conversation's older turns into a short summary.

Code copies each line from its turn. A model would invent, and the embedded one could not be interrupted for a question.
"""

from dataclasses import asdict, replace

from sqlalchemy import Connection

from footnoter.agents.history import without_labels
from footnoter.core.memory import SummaryLine
from footnoter.core.results import Request, Result
from footnoter.core.sentences import statement_spans
from footnoter.memory.credentials import holds_a_credential
from footnoter.memory.keeping import shortened
from footnoter.orchestrator.planning.cues import is_small_talk
from footnoter.store import memories as store
from footnoter.store import runs

MOST_CHARACTERS = 1500
_PART_CHARACTERS = 160
_TURNS_READ = 100
# How a conversation began usually says what it is for.
_OPENING_LINES = 2


def opening_of_answer(result: Result, most: int) -> str:
    """Whole sentences that passed the check. Empty if the answer drew on documents, or on memory alone."""
    if result.status != "answered" or _used_documents(result):
        return ""
    if result.plan and not result.plan.steps and result.citations:
        return ""
    text = without_labels(result.answer)
    for claim in result.claims:
        if claim.source == "unsupported":
            text = text.replace(claim.text, "")
    ends = [end for _, end in statement_spans(text) if end <= most]
    opening = shortened(text[: ends[-1]] if ends and ends[-1] > most // 4 else text, most)
    return "" if holds_a_credential(opening) else opening


def summarise(db: Connection, conversation_id: str, recent_turns: int) -> None:
    """Made afresh from the stored turns, so nothing deleted can linger in it."""
    if (owner := runs.owner_of_conversation(db, conversation_id)) is None:
        return
    withheld = store.withheld_runs(db, conversation_id)
    older = runs.runs_of(db, conversation_id, _TURNS_READ + recent_turns)[:-recent_turns]
    lines = []
    for run in older:
        query = Request.model_validate_json(run.request).query
        if run.id in withheld or not run.result or is_small_talk(query) or holds_a_credential(query):
            continue
        result = Result.model_validate_json(run.result)
        if result.status not in ("failed", "cancelled"):
            asked, answered = shortened(query, _PART_CHARACTERS), opening_of_answer(result, _PART_CHARACTERS)
            lines.append(SummaryLine(asked, answered, _used_documents(result)))
    store.put_summary(db, owner, conversation_id, [asdict(line) for line in _bounded(lines)])


def _used_documents(result: Result) -> bool:
    return bool(result.plan and result.plan.documents) or any(c.document_id for c in result.citations)


def _bounded(lines: list[SummaryLine]) -> list[SummaryLine]:
    """The oldest answers go first, and then the oldest questions."""

    def is_too_long() -> bool:
        return sum(len(str(line)) + 1 for line in lines) > MOST_CHARACTERS

    for position in range(len(lines) - _OPENING_LINES):
        if is_too_long():
            lines[position] = replace(lines[position], answered="")
    while is_too_long():
        del lines[_OPENING_LINES]
    return lines
