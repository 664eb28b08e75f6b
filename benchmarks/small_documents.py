"""A library of small, made-up documents, and questions that one of them answers.

A document is told from the others only by its pair of person and town, or by its code. Among 10,000, each
person and each town is in 100 documents, and each kind in 1,250.
"""

import random
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from itertools import product
from pathlib import Path

from footnoter.core.pages import Page
from footnoter.library.passages import cut_passages
from footnoter.llm.embeddings import OnnxEmbedder
from footnoter.store import documents, keywords, vectors
from footnoter.store.database import LOCAL_OWNER, Database
from footnoter.wiring import DATABASE_FILE

# A kind's name, its fact, and a question about the fact in other words.
_KINDS = (
    (
        "lease",
        "{who} rents a flat in {town} for {n} euros a month.",
        "How much rent does {who} pay in {town}?",
    ),
    (
        "invoice",
        "{who} of {town} owes {n} dollars for repairs.",
        "What is {who} in {town} billed for repairs?",
    ),
    (
        "minutes",
        "{who} chaired the {town} board, which approved {n} grants.",
        "How many grants did {who} approve in {town}?",
    ),
    (
        "recipe",
        "{who} bakes the {town} loaf with {n} grams of flour.",
        "How much flour goes in {who}'s {town} bread?",
    ),
    (
        "itinerary",
        "{who} flies to {town} on flight {n} and stays a week.",
        "Which flight takes {who} to {town}?",
    ),
    (
        "vacancy",
        "{who} is hiring a welder in {town} at {n} pounds a week.",
        "What will {who} pay a welder in {town}?",
    ),
    (
        "incident",
        "{who} reported a leak of {n} litres at the {town} plant.",
        "How big was the leak {who} saw in {town}?",
    ),
    (
        "datasheet",
        "The pump that {who} builds in {town} draws {n} watts.",
        "How much power does {who}'s {town} pump use?",
    ),
)
_ASIDES = (
    (
        "The auditor",
        "A neighbour",
        "Our insurer",
        "The council",
        "A courier",
        "The night shift",
        "Her lawyer",
    ),
    (
        "inspected",
        "asked about",
        "photographed",
        "paid for",
        "objected to",
        "measured",
        "replaced",
        "mislaid",
    ),
    ("the roof", "two receipts", "the budget", "a spare key", "the warranty", "the timetable", "the wiring"),
    ("in March.", "before noon.", "without notice.", "after the storm.", "last year.", "at no charge."),
)
_STARTS = ("Bar", "Cor", "Del", "Fen", "Gal", "Hol", "Kes", "Lom", "Mar", "Tav")
_PEOPLE = list(map("".join, product(_STARTS, "etti owski sson ez akis escu ier mann ova ul".split())))  # noqa: SIM905
_TOWNS = list(map("".join, product(_STARTS, "ford wick burg mouth grad polis stad heim pur dale".split())))  # noqa: SIM905
_PAIRS = random.Random(0).sample(list(product(_PEOPLE, _TOWNS)), len(_PEOPLE) * len(_TOWNS))
MOST = len(_PAIRS)
_BATCH = 50


@dataclass(frozen=True)
class Small:
    filename: str
    text: str
    # By what tells the document from the others.
    questions: dict[str, str]


def small(number: int) -> Small:
    """Those past `MOST` are about strangers, and so answer no question about the earlier ones."""
    draw = random.Random(number)
    kind, fact, question = _KINDS[number % len(_KINDS)]
    who, town = _PAIRS[number] if number < MOST else ("Nobody", "Elsewhere")
    code = f"{kind[:3].upper()} {number // 97 + 10}-{number % 97 + 10}"
    sentences = [" ".join(map(draw.choice, _ASIDES)) for _ in range(draw.randint(2, 6))]
    sentences.insert(draw.randrange(3), fact.format(who=who, town=town, n=draw.randint(200, 990)))
    filename = f"{kind}-{2015 + number % 11}-{number:05}.txt"
    questions = {
        "words": question.format(who=who, town=town),
        "code": f"What does {code} say?",
        "name": f"What is in {filename}?",
    }
    return Small(filename, f"{kind.title()} {code}\n\n{' '.join(sentences)}", questions)


def library_of(size: int, kept: Path, model: str) -> Path:
    """A data folder, made once, and from a smaller one if there is any. It has rows, but no original files."""
    folder = kept / str(size)
    smaller = [int(other.name) for other in kept.glob("[0-9]*") if int(other.name) < size]
    if smaller and not folder.exists():
        shutil.copytree(kept / str(max(smaller)), folder)
    folder.mkdir(parents=True, exist_ok=True)
    with closing(Database(folder / DATABASE_FILE)) as database:
        database.migrate()
        with database.reading() as db:
            lacking = range(len(documents.find(db)), size)
        if lacking:
            print(f"Embedding {len(lacking):,} documents into {folder}", flush=True)
            embedder = OnnxEmbedder(model)
            embedder.start()
            if not embedder.wait(600):
                raise SystemExit(embedder.problem)
            for numbers in _batches(lacking):
                _store(database, embedder, numbers)
    return folder


def _batches(numbers: range) -> Iterator[range]:
    return (numbers[start : start + _BATCH] for start in range(0, len(numbers), _BATCH))


def _store(database: Database, embedder: OnnxEmbedder, numbers: range) -> None:
    """As an upload would, without the jobs, which would take most of the time."""
    with database.writing() as db:
        ids, texts = [], []
        for number in numbers:
            made = small(number)
            row = documents.DocumentRow(
                id=str(uuid.uuid4()),
                owner=LOCAL_OWNER,
                sha256=sha256(made.text.encode()).hexdigest(),
                size=len(made.text),
                media_type="text/plain",
                filename=made.filename,
                uploaded_at=1.7e9 + number,
                title=made.text.partition("\n")[0],
                pages=1,
                characters=len(made.text),
                status="ready",
                embedding_model=embedder.name,
            )
            cuts = cut_passages(pages := [Page(made.text)])
            documents.insert(db, row)
            new_ids = documents.insert_text(db, row, pages, cuts)
            new_texts = [made.text[cut.start : cut.end] for cut in cuts]
            keywords.add(db, LOCAL_OWNER, zip(new_ids, cuts, new_texts, strict=True))
            ids, texts = ids + new_ids, texts + new_texts
        vectors.put(db, LOCAL_OWNER, embedder.name, ids, embedder.embed_passages(texts))
