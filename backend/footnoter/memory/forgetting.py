"""Ends the use of what was remembered."""

from collections.abc import Mapping, Sequence
from itertools import dropwhile

from sqlalchemy import Connection

from footnoter.core.results import Result
from footnoter.memory.topics import keys_of
from footnoter.orchestrator.claims.labelling import without_marks
from footnoter.store import memories as store
from footnoter.store.runs import AnyRow, runs_of


def forget(db: Connection, owner: str, rows: Sequence[AnyRow]) -> list[str]:
    """Also removes the turns and summaries that may repeat them. Returns the conversations to summarise anew."""
    gone = {row.id: row for row in rows}
    # A turn that was shown one of those turns may repeat it in its own answer.
    while turns := [turn for turn in _turns_repeating(db, owner, gone) if turn.id not in gone]:
        gone |= {turn.id: turn for turn in turns}
    conversations = store.conversations_using(db, list(gone))
    store.drop_summaries(db, conversations)
    store.remove(db, list(gone.values()))
    store.drop_idle_links(db, owner)
    return conversations


def _turns_repeating(db: Connection, owner: str, gone: Mapping[str, AnyRow]) -> Sequence[AnyRow]:
    """A follow-up sees a fact in its conversation's history, and so has no link to it until it is given one here.

    Only those that repeat its words get one, or forgetting a fact would take the whole rest of a long conversation.
    """
    facts = {id: keys_of(row.value) or keys_of(row.text) for id, row in gone.items() if row.kind == "fact"}
    using = set(store.runs_using(db, list(gone)))
    for conversation_id in store.conversations_using(db, list(gone)) if facts else ():
        for run in dropwhile(lambda run: run.id not in using, runs_of(db, conversation_id)):
            if run.id not in using:
                store.link(db, owner, run.id, _repeated_by(run, facts))
    return store.turns_using(db, owner, list(gone))


def _repeated_by(run: AnyRow, facts: Mapping[str, set[str]]) -> list[str]:
    if run.result is None or run.status == "needs_approval":
        # It has been shown the history, and may yet write anything.
        return list(facts)[:1]
    result = Result.model_validate_json(run.result)
    calls = [f"{list(call.arguments.values())} {call.result}" for call in result.tool_calls]
    said = keys_of(
        " ".join([without_marks(result.answer), result.plan.question if result.plan else "", *calls])
    )
    return [id for id, keys in facts.items() if keys and 2 * len(keys & said) >= len(keys)]
