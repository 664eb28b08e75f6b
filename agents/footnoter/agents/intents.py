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

from footnoter.core.model import Embedder, Vectors

GENERAL, DOCUMENTS, SMALL_TALK, REMARK = BACKGROUND = ("general", "documents", "small_talk", "remarks")

Classes = tuple[tuple[str, tuple[str, ...]], ...]
Scores = dict[str, float]

# How far a tool must outscore the background for a clause that is worded as a request for advice.
QUESTION_MARGIN = 0.22

_LONG_WORD = re.compile(r"\b[a-z]{5,}\b")
_MOST_WORDS_MENDED = 100
_REGULARISATION = 1.0
# A class with fewer examples is weighted up to this many, so that a lone description can still win.
_FULL_CLASS = 8


@cache
def background_examples() -> dict[str, list[str]]:
    """What people say when they want no tool."""
    examples: dict[str, list[str]] = json.loads((files("footnoter.agents") / "examples.json").read_bytes())
    return examples


class Intents:
    """Ridge regression on embeddings. Unlike the nearest example, it learns that a city's name says little."""

    def __init__(
        self,
        embedder: Embedder | None = None,
        embed_examples: Callable[[Sequence[str]], Vectors] | None = None,
    ) -> None:
        self._embedder = embedder
        self._embed_examples = embed_examples
        self._fitting = threading.Lock()
        self._weights = lru_cache(maxsize=64)(self._fit)
        self._vocabulary = lru_cache(maxsize=64)(_common_words)

    def scores(self, text: str, examples: Mapping[str, Sequence[str]]) -> Scores:
        """Near 1 for a sure match and near 0 for none, for each class and the background ones.

        Empty without embeddings. Blocks, so call it in a thread.
        """
        if self._embedder is None or not self._embedder.ready:
            return {}
        classes = tuple(
            (label, tuple(texts)) for label, texts in {**examples, **background_examples()}.items()
        )
        with self._fitting:
            weights, vocabulary = self._weights(classes), self._vocabulary(classes)
        scores = self._embedder.embed_queries([_mended(text, vocabulary)])[0] @ weights
        return dict(zip((label for label, _ in classes), scores.tolist(), strict=True))

    def _fit(self, classes: Classes) -> Vectors:
        assert self._embedder is not None
        vectors = (self._embed_examples or self._embedder.embed_queries)(
            [t for _, texts in classes for t in texts]
        )
        sizes = [len(texts) for _, texts in classes]
        targets = np.repeat(np.eye(len(classes), dtype=np.float32), sizes, axis=0)
        weighted = vectors.T * np.repeat([max(1, _FULL_CLASS / max(1, size)) for size in sizes], sizes)
        gram = weighted @ vectors + _REGULARISATION * np.eye(vectors.shape[1])
        return np.linalg.solve(gram, weighted @ targets).astype(np.float32)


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
