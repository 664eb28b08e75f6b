"""Finds the conversation that a client's history belongs to, for clients that send no id."""

from collections.abc import Sequence

from sqlalchemy import Connection

from footnoter.core.results import Turn
from footnoter.runs.conversations import turns_of
from footnoter.runs.plain_text import answer_in
from footnoter.runs.screening.screen import Exchange
from footnoter.store import runs as store

_CONVERSATIONS_TRIED = 30
# A shorter history must be the whole conversation.
TURNS_COMPARED = 6
_TURNS_READ = 2 * TURNS_COMPARED


def conversation_ending_in(db: Connection, owner: str, exchanges: Sequence[Exchange]) -> str | None:
    sent = exchanges[-TURNS_COMPARED:]
    for conversation in store.list_conversations(db, owner, _CONVERSATIONS_TRIED, None):
        latest = _answered(turns_of(db, conversation.id, 1))
        if latest and not _is_same(latest[0], sent[-1]):
            continue
        stored = _answered(turns_of(db, conversation.id, _TURNS_READ))[-TURNS_COMPARED:]
        if len(stored) == len(sent) and all(map(_is_same, stored, sent)):
            return str(conversation.id)
    return None


def _answered(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.result.status not in ("running", "failed", "cancelled")]


def _is_same(turn: Turn, exchange: Exchange) -> bool:
    asked, answered = exchange
    # A request for approval names its run, whose answer came later and elsewhere.
    return turn.query == asked.strip() and (
        answer_in(turn.result.answer) == answered or turn.result.run_id in answered
    )
