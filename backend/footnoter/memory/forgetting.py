"""Ends the use of what was remembered."""

from collections.abc import Sequence

from sqlalchemy import Connection

from footnoter.store import memories as store
from footnoter.store.runs import AnyRow


def forget(db: Connection, owner: str, rows: Sequence[AnyRow]) -> list[str]:
    """Also removes the turns and summaries that may repeat them. Returns the conversations to summarise anew."""
    ids = [row.id for row in rows]
    conversations = store.conversations_using(db, ids)
    store.drop_summaries(db, conversations)
    store.remove(db, [*rows, *store.turns_using(db, owner, ids)])
    store.drop_idle_links(db, owner)
    return conversations
