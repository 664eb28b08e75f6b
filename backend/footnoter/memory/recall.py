"""Chooses the memories that bear on a message, which is usually none."""

import logging
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from footnoter.core.memory import NOTHING, Purpose, Recollection, Remembered
from footnoter.core.model import Embedder
from footnoter.core.results import Result
from footnoter.memory.index import Hit, ranked
from footnoter.memory.questions import Question, questions_in, refers_to_the_past, to_forget
from footnoter.memory.statements import read_message
from footnoter.memory.summary import opening_of_answer
from footnoter.memory.topics import STYLE, keys_of, telling_words, topics_of
from footnoter.store import memories as store
from footnoter.store import runs
from footnoter.store.database import Database
from footnoter.store.runs import AnyRow

logger = logging.getLogger(__name__)

BATCH = 16
_FACTS_IN_A_PROMPT = 5
_TURNS_IN_A_PROMPT = 2
_FACTS_LISTED = 30
_TURNS_LISTED = 5
_ANSWER_CHARACTERS = 400
_MOST_EMBEDDED_CHARACTERS = 1000
_DAY_SECONDS = 86_400
# Cosines, for the default embedding model.
_ANSWERS = 0.55
_ANSWERS_DESPITE_ITS_NAME = 0.75
_RELATED = 0.45
_CLOSE = 0.4
_CHANCE_WORD = 0.25
_SPEAKS_OF_ONESELF = re.compile(r"\b(?:i|me|my|we|us|our)\b", re.IGNORECASE)
_COMMON = keys_of(
    "name number work enjoy use make take live play run new now favourite year day time usually always"
)


class Recaller:
    """Every method blocks. Nothing is cached, so another process's delete holds at once."""

    def __init__(self, database: Database, embedder: Embedder | None) -> None:
        self._database = database
        self._embedder = embedder

    @property
    def model(self) -> str | None:
        return self._embedder.name if self._embedder and self._embedder.ready else None

    def recall(self, owner: str, message: str, run_id: str) -> Recollection:
        reading = read_message(message)
        if not reading.requests:
            if reading.offers_a_credential:
                return Recollection(purpose="secret")
            if reading.offers_too_much and not reading.facts:
                return Recollection(purpose="overlong")
            stated = self._rows(owner, kind="fact", run_id=run_id)[::-1] if reading.facts else []
            return Recollection(_remembered(stated), purpose="telling" if reading.facts else "other")
        if len(reading.requests) == 1 and (unwanted := to_forget(reading.requests[0])):
            with self._database.reading() as db:
                if store.is_withheld(db, run_id):
                    return Recollection(purpose="forgotten")
            return Recollection(purpose="forgetting") if unwanted.sure else NOTHING
        if (questions := questions_in(reading.requests)) and (
            found := self._answer(owner, questions, run_id)
        ):
            return found
        return self._context(owner, message, run_id)

    def embed_missing(self, owner: str, **where: str) -> bool:
        """One batch of those with no vector from the present model. Returns whether there were any."""
        if not (self._embedder and (model := self.model)):
            return False
        with self._database.reading() as db:
            rows = store.without_vectors(db, owner, model, BATCH, **where)
        if rows:
            embedded = self._embedder.embed_passages([row.text for row in rows])
            with self._database.writing() as db:
                store.put_vectors(db, model, rows, embedded)
        return bool(rows)

    def _rows(self, owner: str, **where: str) -> list[AnyRow]:
        with self._database.reading() as db:
            return list(store.newest(db, owner, None, None, **where))

    def _search(self, owner: str, rows: Sequence[AnyRow], text: str, about: Sequence[str]) -> list[Hit]:
        if not rows:
            return []
        model, query = self.model, None
        if self._embedder and model:
            try:
                query = self._embedder.embed_queries([text[:_MOST_EMBEDDED_CHARACTERS]])[0]
                if any(row.model != model for row in rows) and self.embed_missing(owner, kind=rows[0].kind):
                    wanted = {row.id for row in rows}
                    rows = [row for row in self._rows(owner, kind=rows[0].kind) if row.id in wanted]
            except Exception:
                logger.exception("Could not embed, so memories were searched by keywords only.")
        with self._database.reading() as db:
            return ranked(db, rows, about, model, query)

    def _answer(self, owner: str, questions: Sequence[Question], run_id: str) -> Recollection | None:
        known = self._rows(owner, kind="fact")
        facts: list[AnyRow] = []
        turns: list[Remembered] = []
        for question in questions:
            if question.kind == "everything":
                facts += known
            elif not question.wants_answer and (question.kind == "fact" or _asks_what_was_told(question)):
                facts += self._facts_answering(owner, known, question)
            if question.kind == "past":
                turns += self._turns_answering(owner, question, run_id)
        facts = list({row.id: row for row in facts}.values())
        purpose: Purpose = "asking"
        if not (facts or turns or all(question.sure for question in questions)):
            if not all(question.looks_up for question in questions):
                return None
            purpose = "perhaps_asking"
        elif not facts and all(question.kind == "fact" for question in questions):
            purpose = "unanswered"
        left_out = max(0, len(facts) - _FACTS_LISTED)
        return Recollection(_remembered(facts[:_FACTS_LISTED]), turns, purpose=purpose, left_out=left_out)

    def _facts_answering(self, owner: str, known: Sequence[AnyRow], question: Question) -> list[AnyRow]:
        if not question.personal:
            return [row for row in known if question.is_answered_by(row.text, row.subject)]
        hits = self._search(owner, known, question.text, question.about)
        rows = [
            hit.row
            for hit in hits
            if question.is_answered_by(hit.row.text, hit.row.subject, hit.cosine >= _CLOSE)
        ]
        if not rows and (question.looks_up or question.sure):
            rows = [hit.row for hit in hits[:1] if _answers_in_other_words(hit, question)]
        # Where two disagree and code could not tell, the newer leads.
        return sorted(rows[:_FACTS_IN_A_PROMPT], key=lambda row: -row.number)

    def _turns_answering(self, owner: str, question: Question, run_id: str) -> list[Remembered]:
        rows = [row for row in self._rows(owner, kind="turn") if row.run_id != run_id]
        if question.about:
            hits = self._search(owner, rows, " ".join(question.about), question.about)
            rows = [hit.row for hit in hits if _is_about(hit, question.keys)]
        if question.days:
            # People misremember when, so other days are shown, with their dates, if that one has nothing.
            start, end = (time.time() - days * _DAY_SECONDS for days in question.days)
            rows = [row for row in rows if start <= row.created_at <= end] or rows
        rows = sorted(rows, key=lambda row: row.number)[:1] if question.wants_first else rows[:_TURNS_LISTED]
        if not question.wants_answer:
            return _remembered(rows)
        return [turn for turn in self._with_answers(owner, rows[:_TURNS_IN_A_PROMPT]) if turn.answer]

    def _context(self, owner: str, message: str, run_id: str) -> Recollection:
        known = [row for row in self._rows(owner, kind="fact") if row.run_id != run_id]
        hits = self._search(owner, known, message, telling_words(message))
        asked = keys_of(message) if hits else set()
        facts = [hit.row for hit in hits if hit.row.subject != STYLE and _bears_on(hit, message, asked)]
        facts = [
            *facts[:_FACTS_IN_A_PROMPT],
            *[row for row in known if row.subject == STYLE][:_TURNS_IN_A_PROMPT],
        ]
        turns: list[Remembered] = []
        if about := refers_to_the_past(message):
            past = [row for row in self._rows(owner, kind="turn") if row.run_id != run_id]
            close = [
                hit.row
                for hit in self._search(owner, past, message, about)
                if hit.cosine >= _RELATED
                or (_shared(hit, keys_of(" ".join(about))) and not hit.cosine < _CHANCE_WORD)
            ]
            # A turn about documents has no answer here, and is left out whole.
            turns = [turn for turn in self._with_answers(owner, close[:_TURNS_IN_A_PROMPT]) if turn.answer]
        return Recollection(_remembered(facts), turns)

    def _with_answers(self, owner: str, rows: Sequence[AnyRow]) -> list[Remembered]:
        """Answers are read from their runs, so memory holds no copy that could outlive a delete."""
        with self._database.reading() as db:
            stored = [runs.find_run(db, owner, row.run_id) for row in rows]
        return [
            replace(
                turn, answer=opening_of_answer(Result.model_validate_json(run.result), _ANSWER_CHARACTERS)
            )
            for turn, run in zip(_remembered(rows), stored, strict=True)
            if run and run.result
        ]


def _remembered(rows: Sequence[AnyRow]) -> list[Remembered]:
    return [
        Remembered(row.id, row.text, date.fromtimestamp(row.created_at), row.subject, row.value)
        for row in rows
    ]


def _asks_what_was_told(question: Question) -> bool:
    return bool(question.about) and not re.search(r"\bask", question.text, re.IGNORECASE)


def _shared(hit: Hit, keys: set[str]) -> set[str]:
    return (keys & keys_of(hit.row.text)) - _COMMON


def _is_about(hit: Hit, keys: set[str]) -> bool:
    return hit.cosine >= _RELATED or 2 * len(keys & keys_of(hit.row.text)) > len(keys)


def _answers_in_other_words(hit: Hit, question: Question) -> bool:
    """Two things that are both "my favourite" are close in meaning, and still not the same."""
    both_name_it = all(
        re.search(r"\b(?:my|our)\b", text, re.IGNORECASE) for text in (hit.row.text, question.text)
    )
    wants_a_time = question.text.lower().startswith("when") and not re.search(r"\d|day\b", hit.row.text)
    enough = _ANSWERS_DESPITE_ITS_NAME if both_name_it or wants_a_time else _ANSWERS
    return hit.cosine >= enough and question.may_concern(hit.row.text, hit.row.subject)


def _bears_on(hit: Hit, message: str, asked: set[str]) -> bool:
    if any(asked & keys_of(topic.bears_on) for topic in topics_of(hit.row.text, hit.row.subject)):
        return True
    if hit.cosine >= _ANSWERS:
        return True
    if _shared(hit, keys_of(" ".join(re.findall(r"\b(?:my|our) (\w+)", message, re.IGNORECASE)))):
        return True
    # Sharing a word with "My sister lives in Rome" doesn't make every question about Rome personal.
    is_personal = _SPEAKS_OF_ONESELF.search(message) or re.search(r"\b(?:suggest|recommend)", message, re.I)
    is_near = hit.cosine >= _RELATED or (_shared(hit, asked) and not hit.cosine < _CHANCE_WORD)
    return bool(is_personal and is_near)
