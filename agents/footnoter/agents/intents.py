"""Tells what a clause is after, by learning from example phrases."""

import json
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from footnoter.agents.phrase_classifier import PhraseClassifier
from footnoter.core.model import Embedder, Vectors
from footnoter.core.payloads import without_payload

GENERAL, DOCUMENTS, SMALL_TALK, REMARK = BACKGROUND = ("general", "documents", "small_talk", "remarks")

Classes = tuple[tuple[str, tuple[str, ...]], ...]
Scores = dict[str, float]

# How far a tool must outscore the background for a clause that is worded as a request for advice.
QUESTION_MARGIN = 0.22

_LONG_WORD = re.compile(r"\b[a-z]{5,}\b")
_DATE_IN_DIGITS = re.compile(r"\b(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4})\b")
_LONG_QUOTATION = re.compile(r'(?<!\S)["“](?:[^\s"“”]+ ){2,}[^\s"“”]+["”]')
_MOST_WORDS_MENDED = 100
# Fitting takes time with the cube of this.
_MOST_EXAMPLES = 2500
# One for each tool agent, and one for each set of servers that a request may use. None is one user's.
_CLASSIFIERS_KEPT = 32
_VECTORS_KEPT = 4096
_LONGEST_TEXT = 2000
_MOST_UNLEARNED = 8
# The cosines that stand for the scores 0 and 1.
_UNRELATED, _ALIKE = 0.2, 0.9


@cache
def background_examples() -> dict[str, list[str]]:
    """What people say when they want no tool."""
    examples: dict[str, list[str]] = json.loads((files("footnoter.agents") / "examples.json").read_bytes())
    return examples


class Unlearned(tuple[str, ...]):
    """Phrases that a text is only compared with: a lone description, or one user's own.

    They stay out of the classifier, which all users can then share, and out of the vectors kept on disk.
    """

    __slots__ = ()


class Intents:
    """Keeps a fitted classifier for each set of example phrases that it is asked about."""

    def __init__(
        self,
        embedder: Embedder | None = None,
        embed_examples: Callable[[Sequence[str]], Vectors] | None = None,
    ) -> None:
        self._embedder = embedder
        self._embed_examples = embed_examples
        self._fitting = threading.Lock()
        self._classifier = lru_cache(maxsize=_CLASSIFIERS_KEPT)(self._fit)
        self._vocabulary = lru_cache(maxsize=_CLASSIFIERS_KEPT)(_common_words)
        self._vector = lru_cache(maxsize=_VECTORS_KEPT)(self._embed)

    @property
    def ready(self) -> bool:
        return self._embedder is not None and self._embedder.ready

    def scores(self, text: str, examples: Mapping[str, Sequence[str]]) -> Scores:
        """Near 1 for a sure match and near 0 for none, for each class and the background ones.

        Empty without embeddings. Blocks, so call it in a thread.
        """
        if not self.ready:
            return {}
        classes = tuple(
            (label, tuple(texts))
            for label, texts in {**examples, **background_examples()}.items()
            if not isinstance(texts, Unlearned)
        )
        with self._fitting:
            classifier, vocabulary = self._classifier(classes), self._vocabulary(classes)
        # To an embedding model, a date in digits looks like a sum.
        text = _mended(_DATE_IN_DIGITS.sub("3 May", _asking(text)), vocabulary)
        vector = self._vector(text[:_LONGEST_TEXT])
        scores = dict(zip((label for label, _ in classes), classifier.scores(text, vector), strict=True))
        for label, texts in examples.items():
            if isinstance(texts, Unlearned):
                nearest = max(float(self._vector(phrase) @ vector) for phrase in texts[-_MOST_UNLEARNED:])
                scores[label] = max(0.0, (nearest - _UNRELATED) / (_ALIKE - _UNRELATED))
        return scores

    def _embed(self, text: str) -> Vectors:
        assert self._embedder is not None
        return np.asarray(self._embedder.embed_queries([text])[0])

    def _fit(self, classes: Classes) -> PhraseClassifier:
        assert self._embedder is not None
        most = max(len(texts) for _, texts in classes)
        while most > 1 and sum(min(most, len(texts)) for _, texts in classes) > _MOST_EXAMPLES:
            most = most * 9 // 10
        groups = [texts[-most:] for _, texts in classes]
        embed = self._embed_examples or self._embedder.embed_queries
        return PhraseClassifier(groups, embed([text for texts in groups for text in texts]))


def _asking(text: str) -> str:
    """Without what it hands over or quotes at length, whose subject is beside the point."""
    asking = _LONG_QUOTATION.sub('""', without_payload(text))
    return asking.replace('""', '"this"') if asking.strip('" ?.') else text


def _common_words(classes: Classes) -> frozenset[str]:
    """Those that several examples use, and so are spelt right."""
    counts = Counter(word for _, texts in classes for text in texts for word in _LONG_WORD.findall(text))
    return frozenset(word for word, count in counts.items() if count > 1)


def _mended(text: str, vocabulary: frozenset[str]) -> str:
    """To an embedding model a misspelt word is a rare one, and rare words sound like trivia."""

    def mend(match: re.Match[str]) -> str:
        word = match[0]
        near = (
            []
            if word in vocabulary
            else process.extract(word, vocabulary, scorer=OSA.distance, score_cutoff=1)
        )
        # Swapped, doubled or dropped letters. A changed one usually makes another word.
        slips = [
            k
            for k, _, _ in near
            if k[0] == word[0] and (set(k) == set(word) or (k[-1] == word[-1] and len(k) > len(word)))
        ]
        return min(slips, default=word)

    return _LONG_WORD.sub(mend, text, count=_MOST_WORDS_MENDED)
