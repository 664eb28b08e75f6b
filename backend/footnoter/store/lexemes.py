"""Writes Postgres's tsvector and tsquery values.

FTS5 itself cuts and stems the words, in memory, so that a search finds the same on both databases whatever
Postgres's locale and dictionaries are.
"""

import re
import sqlite3
import threading
from collections import defaultdict
from functools import cache, lru_cache

from footnoter.store.values import storable

# Postgres refuses a lexeme over 2,046 bytes and a tsvector over 1 MB. It keeps 256 positions of each lexeme,
# none above 16,383.
_LONGEST_LEXEME_BYTES = 600
_MOST_BYTES = 1_000_000
_MOST_POSITIONS = 256
_LAST_POSITION = 16_383
_PHRASE = re.compile(r'"([^"]*)"(\*?)')
# As in the migrations' `create_word_index`.
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mc Mn'"

_cutting = threading.Lock()


@cache
def _cutter() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute(f"CREATE VIRTUAL TABLE texts USING fts5(words, content='', tokenize=\"{_TOKENIZER}\")")
    db.execute("CREATE VIRTUAL TABLE terms USING fts5vocab(texts, instance)")
    # The stemmer works on bytes, and can leave half a character.
    db.text_factory = lambda term: term.decode(errors="replace")
    return db


def _lexemes(text: str) -> list[str]:
    """In order, and quoted. They hold no ASCII but letters and digits, so they need no escaping."""
    # One row, since each would make this thread wait for the interpreter again.
    term = f"ifnull(CAST(substr(CAST(term AS BLOB), 1, {_LONGEST_LEXEME_BYTES}) AS TEXT), '')"
    with _cutting:
        db = _cutter()
        try:
            db.execute("INSERT INTO texts (rowid, words) VALUES (1, ?)", (storable(text),))
            (listed,) = db.execute(f"SELECT group_concat(offset || ':' || {term}, ' ') FROM terms").fetchone()
        finally:
            db.rollback()
    placed = (each.split(":") for each in listed.split(" ")) if listed else ()
    return [f"'{term or '-'}'" for _, term in sorted(placed, key=lambda pair: int(pair[0]))]


def vector_of(text: str) -> str:
    positions: dict[str, list[str]] = defaultdict(list)
    for position, lexeme in enumerate(_lexemes(text), 1):
        positions[lexeme].append(str(min(position, _LAST_POSITION)))
    entries, size = [], 0
    for lexeme, found in positions.items():
        entries.append(f"{lexeme}:{','.join(found[:_MOST_POSITIONS])}")
        size += len(entries[-1].encode()) + 8
        if size > _MOST_BYTES:
            break
    return " ".join(entries)


@lru_cache(maxsize=4096)
def query_of(match: str) -> str:
    """From FTS5 phrases joined by OR. Empty when they hold no word."""
    return " | ".join(
        f"({' <-> '.join(lexemes)}{':*' if prefix else ''})"
        for words, prefix in _PHRASE.findall(match)
        if (lexemes := _lexemes(words))
    )
