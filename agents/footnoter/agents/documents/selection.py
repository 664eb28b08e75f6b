"""Chooses what to read, within a budget, and reports what that covered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

from footnoter.agents.caller import ModelCaller
from footnoter.agents.documents.focus import (
    has_several_parts,
    named_rows,
    plainest_sentences,
    relevant_passages,
)
from footnoter.agents.documents.front_matter import asks_for_front_matter
from footnoter.agents.documents.statements import in_turns
from footnoter.agents.sources import numbered_label, source_block
from footnoter.core.documents import Document, Library, Passage
from footnoter.core.results import Coverage, Evidence
from footnoter.core.words import DOCUMENT_WORDS, subject_terms, terms, words

_OVERVIEW_TERMS = terms(
    "summary summarise summarize overview describe explain say says contain contents main key points gist "
    "information info details brief briefly short quick tldr cover topic topics compare differ difference vs versus"
)
_MOST_PASSAGES = 40
_SEARCHED_ONE_BY_ONE = 8
_LABEL_TOKENS = 8
_WIDEST_NUMBER = 999
_PLAIN_SHARE = 0.6
# No tokenizer packs more characters than this into a token, so longer documents need not be loaded.
_MOST_CHARACTERS_PER_TOKEN = 6

_Text = TypeVar("_Text", Passage, Evidence)


@dataclass(frozen=True)
class Reading:
    passages: list[Passage]
    coverage: list[Coverage]

    def evidence(self) -> list[Evidence]:
        return [
            Evidence(
                text=passage.text,
                context=passage.context,
                document=passage.document,
                document_id=passage.document_id,
                page=passage.page,
                start=passage.start,
                location=passage.location,
            )
            for passage in self.passages
        ]

    def with_more(self, passages: Sequence[Passage]) -> "Reading":
        coverage = []
        for item in self.coverage:
            read = {*item.read, *(p.page for p in passages if p.document_id == item.document_id)}
            left_out = [page for page in item.left_out if page not in read]
            coverage.append(item.model_copy(update={"read": sorted(read), "left_out": left_out}))
        return Reading([*self.passages, *passages], coverage)


def topic_of(question: str, documents: Sequence[Document]) -> set[str]:
    """What the question asks of the documents. Empty when it asks for an overview."""
    names = {term for document in documents[:_SEARCHED_ONE_BY_ONE] for term in terms(document.filename)}
    return subject_terms(question) - names - _OVERVIEW_TERMS


def cost_of(item: Passage | Evidence, model: ModelCaller) -> int:
    """Its share of a prompt. For a capable model each has a label of its own, with the file's name."""
    if model.profile.small:
        return model.count_tokens(item.context + item.text) + _LABEL_TOKENS
    label = numbered_label(_WIDEST_NUMBER, item.document, item.location, item.page)
    return model.count_tokens(source_block(label, item.context, item.text) + "\n\n")


def within(ranked: Iterable[_Text], budget: int, model: ModelCaller) -> list[_Text]:
    """The best that fit."""
    chosen = []
    for item in ranked:
        if budget > _LABEL_TOKENS and (size := cost_of(item, model)) <= budget:
            chosen.append(item)
            budget -= size
    return chosen


def fits(passages: Sequence[Passage], budget: int, model: ModelCaller) -> bool:
    return all(spent <= budget for spent in accumulate(cost_of(p, model) for p in passages))


async def all_passages(library: Library, documents: Sequence[Document]) -> list[Passage]:
    return [passage for document in documents for passage in await library.passages(document.id)]


async def whole_text(
    library: Library, documents: Sequence[Document], budget: int, model: ModelCaller
) -> list[Passage]:
    """Every passage if they all fit, and otherwise none."""
    if sum(document.characters for document in documents) > budget * _MOST_CHARACTERS_PER_TOKEN:
        return []
    everything = await all_passages(library, documents)
    return everything if fits(everything, budget, model) else []


async def narrowed(
    question: str, document: Document, ranked: list[Passage], library: Library
) -> list[Passage]:
    """For a slow reader: only the best sentences or passages, when they plainly cover the question."""
    if asks_for_front_matter(question):
        return ranked[:3]
    topic = topic_of(question, [document]) - terms(document.title)
    if has_several_parts(question):
        return ranked
    if sentences := await plainest_sentences(question, topic, ranked, library):
        return sentences
    best = _plainly_enough(ranked, topic) or await relevant_passages(question, ranked, library)
    return [part for passage in best for part in named_rows(question, topic, passage)]


def _plainly_enough(ranked: Sequence[Passage], topic: set[str]) -> list[Passage]:
    """The passages that hold the most of the question's words, if they are few and search agrees."""
    held = [len(topic & terms(f"{passage.context} {passage.text}")) for passage in ranked]
    if not topic or not ranked or max(held) < _PLAIN_SHARE * len(topic):
        return []
    best = [rank for rank, count in enumerate(held) if count == max(held)]
    return [ranked[rank] for rank in sorted({0, *best})] if len(best) <= 2 else []


def reading_of(documents: Sequence[Document], passages: Iterable[Passage], whole: bool = False) -> Reading:
    """In reading order. `whole` says that they are all of the documents' text."""
    order = {document.id: position for position, document in enumerate(documents)}
    ordered = sorted(dict.fromkeys(passages), key=lambda p: (order[p.document_id], p.page, p.start))
    return Reading(ordered, _coverage(documents, ordered, whole))


async def ranked_passages(
    library: Library, documents: Sequence[Document], question: str, rerank: bool = False
) -> list[Passage]:
    """Most useful first. A few documents take turns, so that each gives evidence."""
    query = without_file_names(question, documents)
    if len(documents) > _SEARCHED_ONE_BY_ONE:
        return await library.search(query, [document.id for document in documents], _MOST_PASSAGES, rerank)
    has_topic = bool(topic_of(question, documents))
    rankings = []
    for document in documents:
        found = await library.search(query, [document.id], _MOST_PASSAGES, rerank) if has_topic else []
        if asks_for_front_matter(question):
            found = in_turns([(await library.passages(document.id))[:2], found])
        rankings.append(found or _spread(await library.passages(document.id)))
    return in_turns(rankings)


def without_file_names(question: str, documents: Sequence[Document], wherever: bool = False) -> str:
    """Drops "italy-111 document" and the like, which would only pull in title pages.

    A lone "Italy" may be part of the subject, so it goes only with `wherever`.
    """
    names = {word for document in documents[:_SEARCHED_ONE_BY_ONE] for word in words(document.filename)}
    pieces = question.split()
    parts = [words(piece) for piece in pieces]
    kept = []
    for piece, own, following in zip(pieces, parts, [*parts[1:], []], strict=True):
        before_cue = bool(following) and following[0] in DOCUMENT_WORDS
        if not (own and set(own) <= names and (wherever or len(own) > 1 or before_cue)):
            kept.append(piece)
    query = " ".join(kept)
    return query if terms(query) else question


def _spread(passages: list[Passage]) -> list[Passage]:
    """The opening, then ever finer samples, so that any first few span the document."""
    picked = dict.fromkeys(range(min(2, len(passages))))
    stride = len(passages)
    while stride > 1 and len(picked) < 4 * _MOST_PASSAGES:
        stride //= 2
        picked.update(dict.fromkeys(range(0, len(passages), stride)))
    return [passages[index] for index in picked]


def _coverage(documents: Sequence[Document], passages: Sequence[Passage], whole: bool) -> list[Coverage]:
    read: dict[str, set[int]] = {}
    for passage in passages:
        read.setdefault(passage.document_id, set()).add(passage.page)
    coverage = []
    for document in documents:
        if document.id not in read and len(documents) > _SEARCHED_ONE_BY_ONE:
            continue
        readable = set(range(1, document.pages + 1)) - {*document.unreadable_pages, *document.pending_pages}
        seen = readable if whole else read.get(document.id, set())
        coverage.append(
            Coverage(
                document=document.filename,
                document_id=document.id,
                pages=document.pages,
                read=sorted(seen),
                unreadable=document.unreadable_pages,
                pending=document.pending_pages,
                left_out=sorted(readable - seen),
                complete=whole and len(readable) == document.pages,
            )
        )
    return coverage
