"""Tells which documents have changed on Postgres, whoever changed them.

Postgres stamps each row with the transaction that last wrote it, so no writer has a version to keep.
"""

import sqlalchemy as sa

_STATE = sa.text("SELECT sum(hashtextextended(id || xmin::text, 0)) FROM documents WHERE owner = :owner")
_EACH = sa.text("SELECT id, xmin::text FROM documents WHERE owner = :owner ORDER BY uploaded_at, id")


def of_library(connection: sa.Connection, owner: str) -> object:
    """Differs once any of the owner's documents was added, changed or deleted."""
    return connection.scalar(_STATE, {"owner": owner})


def of_each(connection: sa.Connection, owner: str) -> dict[str, str]:
    """By id, oldest first."""
    return {row[0]: row[1] for row in connection.execute(_EACH, {"owner": owner})}
