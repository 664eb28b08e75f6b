"""Writes Postgres's tsvector and tsquery values.

The words are cut and stemmed here, the way FTS5 does it, so that a search finds the same on both databases
whatever Postgres's locale and dictionaries are.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import snowballstemmer

# Postgres refuses a lexeme over 2,046 bytes, and keeps 256 positions of each, none above 16,383.
_LONGEST_LEXEME = 400
_MOST_POSITIONS = 256
_LAST_POSITION = 16_383
_PHRASE = re.compile(r'"([^"]*)"(\*?)')
_LATIN_MARKS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


@lru_cache(maxsize=50_000)
def _lexeme(token: str) -> str:
    plain = unicodedata.normalize("NFC", _LATIN_MARKS.sub("", unicodedata.normalize("NFD", token)))
    # A stemmer holds state, so threads can't share one.
    stem: str = snowballstemmer.stemmer("porter").stemWord(plain) if 2 < len(plain) <= 64 else plain
    return f"'{stem[:_LONGEST_LEXEME]}'"


def vector_of(tokens: Sequence[str]) -> str:
    """Tokens hold only letters, digits and marks, so they need no escaping."""
    positions: dict[str, list[str]] = defaultdict(list)
    for position, token in enumerate(tokens, 1):
        positions[_lexeme(token)].append(str(min(position, _LAST_POSITION)))
    return " ".join(f"{word}:{','.join(found[:_MOST_POSITIONS])}" for word, found in positions.items())


def query_of(match: str) -> str:
    """From FTS5 phrases joined by OR. Empty when they hold no word."""
    return " | ".join(
        f"({' <-> '.join(map(_lexeme, words.split()))}{':*' if prefix else ''})"
        for words, prefix in _PHRASE.findall(match)
        if words.strip()
    )
