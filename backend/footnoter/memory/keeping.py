"""Stores what a message gives to remember, in the transaction that stores its run."""

from sqlalchemy import Connection

from footnoter.core.words import terms
from footnoter.memory.credentials import holds_a_credential
from footnoter.memory.forgetting import forget
from footnoter.memory.questions import questions_in, to_forget
from footnoter.memory.statements import read_message
from footnoter.memory.subjects import Fact
from footnoter.memory.topics import indexed_text, telling_words
from footnoter.store import memories as store

MOST_FACTS = 500
MOST_TURNS = 2000
MOST_TURN_CHARACTERS = 400


def shortened(text: str, most: int) -> str:
    """On one line, and cut between words, since half a figure reads as a whole one."""
    text = " ".join(text.split())
    return text if len(text) <= most else (text[:most].rpartition(" ")[0] or text[: most - 1]) + "…"


def words_of_memory(kind: str, text: str, subject: str = "") -> str:
    """What the keyword index holds for it."""
    return indexed_text(text, subject) if kind == "fact" else " ".join(telling_words(text))


def keep(db: Connection, owner: str, conversation_id: str, run_id: str, message: str) -> None:
    reading = read_message(message)
    origin = {"conversation_id": conversation_id, "run_id": run_id}
    for fact in reading.facts:
        _keep_fact(db, owner, fact, origin)
    if len(reading.requests) == 1 and (unwanted := to_forget(reading.requests[0])):
        facts = store.newest(db, owner, kind="fact")
        named = [
            row for row in facts if row.run_id != run_id and unwanted.is_answered_by(row.text, row.subject)
        ]
        named = [row for row in named if unwanted.restates(row.text)] or named
        # The request repeats the fact, so it is withheld from prompts too.
        store.link(db, owner, run_id, [row.id for row in named])
        forget(db, owner, named)
        return
    questions = questions_in(reading.requests)
    asks_memory = bool(questions) and all(question.sure for question in questions)
    if reading.requests and not asks_memory and terms(message) and not holds_a_credential(message):
        text = shortened(message, MOST_TURN_CHARACTERS)
        store.add(db, owner, words_of_memory("turn", text), kind="turn", text=text, **origin)
        _trim(db, owner, "turn", MOST_TURNS)


def _keep_fact(db: Connection, owner: str, fact: Fact, origin: dict[str, str]) -> None:
    rows = store.newest(db, owner, kind="fact")
    known = [Fact(row.text, row.subject, row.value) for row in rows]
    fact = fact.among(known)
    older = [row for row, each in zip(rows, known, strict=True) if fact.replaces(each)]
    indexed = words_of_memory("fact", fact.text, fact.subject)
    id = store.add(
        db, owner, indexed, kind="fact", text=fact.text, subject=fact.subject, value=fact.value, **origin
    )
    store.link(db, owner, origin["run_id"], [id])
    if older:
        # The runs that held the old words now answer to the new fact, and are withheld once that is deleted.
        ids = [row.id for row in older]
        for run_id in store.runs_using(db, ids):
            store.link(db, owner, run_id, [id])
        store.unlink(db, ids)
        stating = [turn for row in older for turn in store.newest(db, owner, kind="turn", run_id=row.run_id)]
        store.remove(db, [*older, *stating])
    _trim(db, owner, "fact", MOST_FACTS)


def _trim(db: Connection, owner: str, kind: str, most: int) -> None:
    if oldest := store.beyond(db, owner, kind, most):
        store.unlink(db, [row.id for row in oldest])
        store.remove(db, oldest, erase=False)
