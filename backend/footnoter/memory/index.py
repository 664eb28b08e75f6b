"""Ranks one owner's memories with the library's keyword matcher, vectors and weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from footnoter.core.model import Vectors
from footnoter.library.matching import Matcher
from footnoter.library.ranking import best_first, with_meaning
from footnoter.store import keywords, memories
from footnoter.store.runs import AnyRow
from footnoter.store.scope import Scope

_EXAMINED = 24


@dataclass(frozen=True)
class Hit:
    row: AnyRow
    # NaN without a vector, and so neither above nor below any threshold.
    cosine: float


def ranked(
    db: Connection, newest: Sequence[AnyRow], about: Sequence[str], model: str | None, query: Vectors | None
) -> list[Hit]:
    """The best few of at least one, relevant or not. `query` is the message's vector from `model`."""
    rows, places = newest[::-1], np.arange(len(newest))
    # Each memory is a page of its own. Lengths are equal, since the indexed text is not what was said.
    scope = Scope([""], np.array([row.number for row in rows]), places * 0, places, places, places * 0 + 1)
    matches = dict.fromkeys(keywords.phrases_of(" ".join(about)), 1.0)
    by_words = Matcher(db, scope, "memory_words").by_passage(matches)
    cosines = np.full(len(rows), np.nan)
    if query is not None:
        compared = memories.compare(db, scope.ids.tolist(), model, query)
        cosines[scope.positions(compared.ids)[0]] = compared.cosines
    scores, _ = with_meaning(by_words, cosines)
    # Reversed, so that the newer of two equals comes first.
    best = best_first(scores, np.flatnonzero(scores)[::-1])[:_EXAMINED]
    return [Hit(rows[n], float(cosines[n])) for n in best]
