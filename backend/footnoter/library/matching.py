"""Scores a scope's passages by the words that they and their pages hold.

A word's rarity is counted within the scope. So a company's name, or a header on every page, says little
inside its own report, and much across a library.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from footnoter.store import keywords
from footnoter.store.scope import Integers, Scope

Scores = NDArray[np.float64]

# BM25's k1 and b, where a word's frequency is the number of the page's passages that hold it.
_SATURATION = 0.6
_PAGE_LENGTH_EFFECT = 0.5
_PASSAGE_LENGTH_EFFECT = 0.165
_FEWEST_PAGES_TO_REPEAT = 8


class Matcher:
    """Scores run from 0 to 1, which the best gets."""

    def __init__(self, connection: Connection, scope: Scope, index: keywords.Index = "passage_words") -> None:
        self._index = index
        self._connection = connection
        self._scope = scope
        self._page_lengths = np.bincount(scope.pages, scope.lengths)
        self._found: dict[str, Integers] = {}

    def holding(self, match: str) -> Integers:
        """Positions in the scope."""
        if match not in self._found:
            ids = self._scope.ids
            found = keywords.holding(self._connection, match, int(ids[0]), int(ids[-1]), self._index)
            self._found[match] = self._scope.positions(found)[0]
        return self._found[match]

    def is_on_most_pages(self, match: str) -> bool:
        pages = len(self._page_lengths)
        return pages >= _FEWEST_PAGES_TO_REPEAT and int(np.count_nonzero(self._per_page(match))) > pages / 2

    def by_passage(self, terms: Mapping[str, float]) -> Scores:
        lengths = self._scope.lengths
        scores = np.zeros(len(lengths))
        for match, weight in terms.items():
            found = self.holding(match)
            scores[found] += weight * _rarity(len(found), len(lengths))
        return _scaled(scores / (1 + _PASSAGE_LENGTH_EFFECT * (lengths / lengths.mean() - 1)))

    def by_page(self, terms: Mapping[str, float]) -> Scores:
        """Each passage gets its page's score, since a question's words are often spread over a page."""
        lengths = self._page_lengths
        damping = _SATURATION * (1 + _PAGE_LENGTH_EFFECT * (lengths / lengths.mean() - 1))
        scores = np.zeros(len(lengths))
        for match, weight in terms.items():
            counts = self._per_page(match)
            scores += (
                weight * _rarity(int(np.count_nonzero(counts)), len(lengths)) * counts / (counts + damping)
            )
        return _scaled(scores)[self._scope.pages]

    def _per_page(self, match: str) -> Integers:
        return np.bincount(self._scope.pages[self.holding(match)], minlength=len(self._page_lengths))


def _rarity(holding: int, total: int) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def _scaled(scores: Scores) -> Scores:
    return scores / (float(scores.max()) or 1.0)
