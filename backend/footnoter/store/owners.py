"""Everything of one owner. Tables are found by their `owner` column, so a new one needs no line here."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy import Connection

from footnoter.store import keywords

# Each keyword index, with the table and column that its rows are numbered by.
WORD_INDEXES = {"passage_words": ("passages", "id"), "memory_words": ("memories", "number")}


def tables(db: Connection) -> dict[str, sa.TableClause]:
    """Those that refer to others come first."""
    inspector = sa.inspect(db)
    names = [name for name, _ in reversed(inspector.get_sorted_table_and_fkc_names()) if name]
    columns = inspector.get_multi_columns()
    return {
        name: sa.table(name, sa.column("owner"))
        for name in names
        if any(column["name"] == "owner" for column in columns[None, name])
    }


def holding(db: Connection, owner: str) -> set[str]:
    """The names of the tables in which the owner has a row."""
    return {
        name
        for name, table in tables(db).items()
        if db.scalar(sa.select(sa.exists().where(table.c.owner == owner)))
    }


def erase(db: Connection, owner: str, but: Collection[str] = ()) -> None:
    for index, (source, number) in WORD_INDEXES.items():
        theirs = f"SELECT {number} FROM {source} WHERE owner = :owner"
        if db.execute(sa.text(f"DELETE FROM {index} WHERE rowid IN ({theirs})"), {"owner": owner}).rowcount:
            keywords.erase_removed(db, index)
    for name, table in tables(db).items():
        if name not in but:
            db.execute(table.delete().where(table.c.owner == owner))


def move(db: Connection, owner: str, heir: str, dropping: Collection[str] = ()) -> str | None:
    """Stops at a table in which the two have rows that clash, and names it. Undo the transaction then."""
    for name, table in tables(db).items():
        change = table.delete() if name in dropping else table.update().values(owner=heir)
        try:
            # On Postgres, a statement that fails would otherwise fail every later one.
            with db.begin_nested():
                db.execute(change.where(table.c.owner == owner))
        except sa.exc.IntegrityError:
            return name
    return None
