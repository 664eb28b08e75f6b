"""Narrows a pointed question's reading to a few sentences. For a slow model, each one left out saves a second."""

import re
from collections.abc import Sequence

from footnoter.agents.documents.statements import is_prose, statements
from footnoter.core.documents import Library, Passage
from footnoter.core.words import terms

_PASSAGES_EXAMINED = 4
_MOST_SENTENCES = 4
# A sentence scores its cosine to the question plus this much for holding all of the question's words.
_WEIGHT_OF_WORDS = 0.4
_CLEAR_MATCH = 0.55
_NEARLY_AS_GOOD = 0.7
# On the reranker's scale, which runs from about -11 to 11.
_RELEVANT = 0
_FAR_LESS_RELEVANT = 5
_LONGEST_POINTED_QUESTION = 20
_WANTS_MORE_THAN_A_FACT = re.compile(
    r"\b(?:all|list|each|every|why|explain|describe|compare\w*|steps|about|are the|how (?:do|does|to|should))\b",
    re.I,
)
_WANTS_EVERY_ROW = re.compile(r"\b(?:which|how many|most|least|best|worst|\w{3,}est|average|than)\b", re.I)
_MOST_ROWS = 3


def has_several_parts(question: str) -> bool:
    """The passages that match such a question best may all be about one part."""
    return bool(re.search(r"\band\b", question))


def named_rows(question: str, topic: set[str], passage: Passage) -> list[Passage]:
    """The few rows of a table that the question names, or else the passage. A small model slips between rows."""
    if _WANTS_EVERY_ROW.search(question) or _WANTS_MORE_THAN_A_FACT.search(question):
        return [passage]
    rows = [row for row in statements(passage) if "\t" in row.text]
    held = [len({t for t in topic & terms(row.text) if not t.isdigit()}) for row in rows]
    best = [row for row, count in zip(rows, held, strict=True) if count and count == max(held)]
    is_a_table = 2 * sum(len(row.text) for row in rows) > len(passage.text)
    return best if is_a_table and 0 < len(best) <= min(_MOST_ROWS, len(rows) - 1) else [passage]


async def plainest_sentences(
    question: str, topic: set[str], ranked: Sequence[Passage], library: Library
) -> list[Passage]:
    """Empty unless the question asks for one fact and some sentence of running text is clearly about it."""
    if (
        not topic
        or len(question.split()) > _LONGEST_POINTED_QUESTION
        or _WANTS_MORE_THAN_A_FACT.search(question)
    ):
        return []
    sentences = [sentence for passage in ranked[:_PASSAGES_EXAMINED] for sentence in statements(passage)]
    cosines = await library.closeness(question, [sentence.text for sentence in sentences])
    if not cosines:
        return []
    scores = [
        cosine + _WEIGHT_OF_WORDS * len(topic & terms(sentence.text)) / len(topic)
        for sentence, cosine in zip(sentences, cosines, strict=True)
    ]
    order = sorted(range(len(sentences)), key=lambda index: -scores[index])[:_MOST_SENTENCES]
    best = [sentences[index] for index in order if scores[index] >= _NEARLY_AS_GOOD * scores[order[0]]]
    # A table's row means nothing without its header, and a heading nothing without what follows it.
    return best if scores[order[0]] >= _CLEAR_MATCH and is_prose(best[0].text) else []


async def relevant_passages(question: str, ranked: list[Passage], library: Library) -> list[Passage]:
    """Those that come near the best one, if the reranker is sure of that one. Otherwise all."""
    first = ranked[: _PASSAGES_EXAMINED + 1]
    scores = await library.relevance(question, [f"{passage.context}\n{passage.text}" for passage in first])
    if not scores or max(scores) < _RELEVANT:
        return ranked
    return [p for p, score in zip(first, scores, strict=True) if score > max(scores) - _FAR_LESS_RELEVANT]
