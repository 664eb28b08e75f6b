"""Makes a keyword index. Released migrations call this, so what it makes must not change."""

from alembic import op


def create_word_index(name: str, owned: bool) -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            f"CREATE VIRTUAL TABLE {name} USING fts5(words,{' owner UNINDEXED,' * owned}"
            " tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co Mc Mn'\")"
        )
        return
    op.execute(
        f"CREATE TABLE {name} (rowid integer PRIMARY KEY, words tsvector NOT NULL{', owner text NOT NULL' * owned})"
    )
    # Every search reads the whole list of new words that are not yet sorted in, so it is kept short.
    op.execute(f"CREATE INDEX {name}_by_word ON {name} USING gin (words) WITH (gin_pending_list_limit = 256)")
