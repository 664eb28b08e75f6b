"""Narrows a pointed question's reading to a few sentences. For a slow model, each one left out saves a second."""

import re
from collections.abc import Sequence
from dataclasses import replace

from footnoter.core.documents import Library, Passage
from footnoter.core.sentences import statement_spans
from footnoter.core.words import terms

_PASSAGES_EXAMINED = 4
_MOST_SENTENCES = 4
# A sentence scores its cosine to the question plus this much for holding all of the question's words.
_WEIGHT_OF_WORDS = 0.4
_CLEAR_MATCH = 0.55
_NEARLY_AS_GOOD = 0.7
_LONGEST_POINTED_QUESTION = 20
_WANTS_MORE_THAN_A_FACT = re.compile(
    r"\b(?:all|list|each|every|why|explain|describe|compare\w*|steps|about|are the|how (?:do|does|to|should))\b",
    re.I,
)
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|This|These|That|He|She)\b")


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
    sentences = [sentence for passage in ranked[:_PASSAGES_EXAMINED] for sentence in _sentences(passage)]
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
    return best if scores[order[0]] >= _CLEAR_MATCH and _is_prose(best[0].text) else []


def _sentences(passage: Passage) -> list[Passage]:
    """One that opens with "It" stays with the one before."""
    spans: list[tuple[int, int]] = []
    for start, end in statement_spans(passage.text):
        if spans and _REFERS_BACK.match(passage.text, start):
            start = spans.pop()[0]
        spans.append((start, end))
    return [
        replace(passage, start=passage.start + a, end=passage.start + b, text=passage.text[a:b])
        for a, b in spans
    ]


def _is_prose(text: str) -> bool:
    pieces = text.split()
    return (
        text.endswith(".")
        and len(pieces) > 4
        and sum(piece[0].isalpha() for piece in pieces) > len(pieces) / 2
    )
