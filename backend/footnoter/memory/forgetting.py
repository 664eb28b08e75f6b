"""Ends the use of what was remembered."""

from collections.abc import Sequence

from sqlalchemy import Connection

from footnoter.store import memories as store
from footnoter.store.runs import AnyRow


def forget(db: Connection, owner: str, rows: Sequence[AnyRow]) -> list[str]:
    """Also removes the turns and summaries that may repeat them. Returns the conversations to summarise anew."""
    gone = {row.id: row for row in rows}
    # A turn that was shown one of those turns may repeat it in its own answer.
    while turns := [turn for turn in store.turns_using(db, owner, list(gone)) if turn.id not in gone]:
        gone |= {turn.id: turn for turn in turns}
    conversations = store.conversations_using(db, list(gone))
    store.drop_summaries(db, conversations)
    store.remove(db, list(gone.values()))
    store.drop_idle_links(db, owner)
    return conversations
