"""The keyword index, on SQLite's FTS5 or Postgres's full-text search."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, get_args

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from footnoter.core.pages import Cut, in_context
from footnoter.core.words import STOP_WORDS
from footnoter.store import documents, lexemes

MAX_QUERY_TERMS = 64

# Memories have an index of their own, so that no search of the documents can find one.
Index = Literal["passage_words", "memory_words"]

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]+")
# Starting at the digit lets the regex engine skip through prose.
_DIGIT_AFTER_LETTER = re.compile(r"[0-9](?<=[A-Za-z].)")
_DIGIT_BEFORE_LETTER = re.compile(r"[0-9](?=[A-Za-z])")
_IDENTIFIER_PARTS = 8


def _pairs(run: re.Match[str]) -> str:
    """Scripts without spaces are indexed as overlapping pairs, then the last character alone."""
    text = run.group()
    return f" {' '.join(text[i : i + 2] for i in range(len(text)))} "


def _indexable(text: str) -> str:
    """FTS5 folds case and stems. This adds what it lacks, such as `230V` matching `230 V`."""
    if not text.isascii():
        text = _UNSPACED.sub(_pairs, unicodedata.normalize("NFKC", text))
    return _DIGIT_BEFORE_LETTER.sub(r"\g<0> ", _DIGIT_AFTER_LETTER.sub(r" \g<0>", text))


def _tokens(text: str) -> list[str]:
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in _indexable(text))
    return "".join(kept).lower().split()


def phrase(text: str) -> str:
    """Matches these words in this order."""
    return f'"{" ".join(_tokens(text))}"'


def phrases_of(query: str) -> list[str]:
    """Quoted FTS5 phrases. They hold only letters and digits, so nothing in a query is syntax."""
    words: list[str] = []
    identifiers: list[str] = []
    previous = ""
    for written in query.split():
        tokens = _tokens(written)
        words.extend(tokens)
        if any(token.isdigit() for token in tokens) and len(tokens) <= _IDENTIFIER_PARTS:
            if len(tokens) > 1:
                identifiers.append(" ".join(tokens))
            if previous.isalpha() and previous.lower() not in STOP_WORDS:
                identifiers.append(" ".join(_tokens(previous) + tokens))
        previous = written
    telling = [word for word in words if word not in STOP_WORDS] or words
    whole = [word for word in telling if not (len(word) == 1 and _UNSPACED.match(word))]
    # A lone character of an unspaced script is the start of a pair.
    lone = [f'"{run}"*' for run in _UNSPACED.findall(query) if len(run) == 1]
    phrases = [f'"{words}"' for words in whole + identifiers] + lone
    return list(dict.fromkeys(phrases))[:MAX_QUERY_TERMS]


def _is_fts5(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def _words(connection: Connection, text: str) -> str:
    return _indexable(text) if _is_fts5(connection) else lexemes.vector_of(_indexable(text))


def add(connection: Connection, owner: str, passages: Iterable[tuple[int, Cut, str]]) -> None:
    """Each passage is its id, its place and its text."""
    rows = [
        {"id": n, "words": _words(connection, in_context(text, cut.section, cut.context)), "owner": owner}
        for n, cut, text in passages
    ]
    if rows:
        insert = "INSERT INTO passage_words (rowid, words, owner) VALUES (:id, :words, :owner)"
        connection.execute(sa.text(insert), rows)


def rebuild(connection: Connection, words_of_memory: Callable[[str, str, str], str]) -> None:
    """Fills both indexes afresh. A memory's kind, text and subject give the words that find it."""
    for index in get_args(Index):
        connection.exec_driver_sql(f"DELETE FROM {index}")
    for document in documents.find(connection):
        texts = [page.text for page in documents.pages_of(connection, document.id)]
        cuts = documents.cuts_of(connection, document.id).items()
        add(
            connection,
            document.owner,
            ((n, cut, texts[cut.page - 1][cut.start : cut.end]) for n, cut in cuts),
        )
    for number, *memory in connection.execute(
        sa.text("SELECT number, kind, text, subject FROM memories")
    ).all():
        add_memory(connection, number, words_of_memory(*memory))


def remove(connection: Connection, document_id: str) -> None:
    """Call before the document's passages are deleted."""
    theirs = "SELECT id FROM passages WHERE document_id = :document"
    connection.execute(
        sa.text(f"DELETE FROM passage_words WHERE rowid IN ({theirs})"), {"document": document_id}
    )
    erase_removed(connection, "passage_words")


def erase_removed(connection: Connection, index: str) -> None:
    """Deleted words stay in FTS5's segments until these are merged."""
    if _is_fts5(connection):
        connection.exec_driver_sql(f"INSERT INTO {index} ({index}) VALUES ('optimize')")


def add_memory(connection: Connection, number: int, text: str) -> None:
    row = {"id": number, "words": _words(connection, text)}
    connection.execute(sa.text("INSERT INTO memory_words (rowid, words) VALUES (:id, :words)"), row)


def remove_memories(connection: Connection, numbers: Sequence[int], erase: bool) -> None:
    connection.execute(sa.text("DELETE FROM memory_words WHERE rowid = :id"), [{"id": n} for n in numbers])
    if erase:
        erase_removed(connection, "memory_words")


def holding(
    connection: Connection, match: str, first: int, last: int, index: Index = "passage_words"
) -> NDArray[np.int64]:
    """Ids, from `first` to `last` and whoever owns them, of the passages with a phrase or with "a OR b"."""
    # One string, since a common word would otherwise make a Python row of every passage.
    if _is_fts5(connection):
        query = f"SELECT group_concat(rowid) FROM {index} WHERE {index} MATCH ? AND rowid BETWEEN ? AND ?"
    else:
        wanted = "words @@ %s::tsquery AND rowid BETWEEN %s AND %s"
        query = f"SELECT string_agg(rowid::text, ',') FROM {index} WHERE {wanted}"
        match = lexemes.query_of(match)
    found = connection.exec_driver_sql(query, (match, first, last)).scalar()
    return np.fromstring(found or "", np.int64, sep=",")
