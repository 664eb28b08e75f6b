"""Answers without a model, by quoting the best sentences."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from footnoter.agents.sources import as_markdown
from footnoter.core.results import Evidence
from footnoter.core.sentences import statement_spans
from footnoter.core.words import terms

_INTRODUCTION = "The best-matching sentences, quoted from the documents without a language model:"
_MOST_SENTENCES = 5
_LONGEST_SENTENCE = 600
# Below this share of the question's words, the closest sentence is about something else.
_LEAST_SHARE_FOUND = 1 / 3
_HEADING = re.compile(r"\d+(?:\.\d+)*\.? [^\d.:]{1,40}")


def quote_best_sentences(topic: set[str], evidence: Sequence[Evidence], on_topic: bool) -> str | None:
    """`evidence` is best first. `on_topic` says that it is close in meaning, whatever its words."""
    sentences = [
        (" ".join(item.text[start:end].split()), item, rank)
        for rank, item in enumerate(evidence)
        for start, end in statement_spans(item.text)
        if end - start <= _LONGEST_SENTENCE and not _HEADING.fullmatch(item.text, start, end)
    ]
    matches = [terms(text) & topic for text, _, _ in sentences]
    frequency = Counter(term for found in matches for term in found)
    if topic and not on_topic and len(frequency) < _LEAST_SHARE_FOUND * len(topic):
        return None

    def score(index: int) -> float:
        rank = sentences[index][2]
        rarity = sum(math.log(1 + len(sentences) / frequency[term]) for term in matches[index])
        return (rarity + 0.1) / (1 + 0.1 * rank)

    ranked = sorted(range(len(sentences)), key=score, reverse=True)
    best = {sentences[i][0]: sentences[i][1] for i in ranked if score(i) >= score(ranked[0]) / 2}
    lines = [f"- {as_markdown(text)} [{item.n}]" for text, item in best.items()]
    return "\n".join([_INTRODUCTION, "", *lines[:_MOST_SENTENCES]]) if lines else None
