"""Search by words and by meaning, with a second look at the best passages by the reranker."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from footnoter.core.documents import Passage
from footnoter.core.model import Embedder, Reranker
from footnoter.core.pages import in_context
from footnoter.core.words import terms, words
from footnoter.library.matching import Matcher, Scores
from footnoter.library.query import parse
from footnoter.library.ranking import best_first, rank
from footnoter.store import documents as stored
from footnoter.store import keywords
from footnoter.store.database import Database
from footnoter.store.scope import Scope, Scopes
from footnoter.store.vectors import VectorIndex

logger = logging.getLogger(__name__)

_RERANKED = 16
_RERANKED_OF_A_PAGE = 2
# Its scores span about 20. Left to decide alone, it puts prose about a table ahead of the table.
_RERANKER_WEIGHT = 0.05


class Searcher:
    def __init__(
        self, database: Database, vectors: VectorIndex, embedder: Embedder | None, reranker: Reranker | None
    ) -> None:
        self._reranker = reranker
        self._database = database
        self._vectors = vectors
        self._embedder = embedder
        self._scopes = Scopes()

    def search(
        self, owner: str, query: str, document_ids: Sequence[str] | None, limit: int, rerank: bool = False
    ) -> list[Passage]:
        if limit < 1 or not query.strip():
            return []
        chosen = None if document_ids is None else list(dict.fromkeys(document_ids))
        parsed = parse(query)
        with self._database.reading() as connection:
            scope = self._scopes.of(connection, owner, chosen)
            if scope is None:
                return []
            matcher = Matcher(connection, scope)
            similarities = cosines = self._cosines(connection, owner, query, chosen, scope)
            if (telling := _without_repeated_words(query, matcher)) != query:
                cosines = self._cosines(connection, owner, telling, chosen, scope)
            scores = rank(connection, owner, scope, matcher, parsed, cosines)
            best = best_first(scores, np.flatnonzero(scores))[: max(limit, rerank * 3 * _RERANKED)]
            passages = stored.passages_by_id(connection, owner, scope.ids[best].tolist())
        found = [
            replace(passage, score=float(scores[n]), similarity=_known(similarities[n]))
            for n in best
            if (passage := passages.get(int(scope.ids[n])))
        ]
        return (self._reranked(parsed.question, found) if rerank else found)[:limit]

    def closeness(self, query: str, texts: Sequence[str]) -> list[float]:
        if self._embedder is None or not self._embedder.ready or not texts:
            return []
        cosines = self._embedder.embed_passages(texts) @ self._embedder.embed_queries([query])[0]
        return list(map(float, cosines))

    def relevance(self, query: str, texts: Sequence[str]) -> list[float]:
        if self._reranker is None or not self._reranker.ready:
            return []
        try:
            return self._reranker.score(query, texts)
        except Exception:
            logger.exception("The reranker failed, so the passages keep their order.")
            return []

    def _cosines(
        self, db: Connection, owner: str, query: str, chosen: Sequence[str] | None, scope: Scope
    ) -> Scores:
        """NaN for a passage without a vector."""
        cosines = np.full(len(scope), np.nan)
        if self._embedder is None or not self._embedder.ready:
            return cosines
        try:
            vector = self._embedder.embed_queries([query])[0]
            compared = self._vectors.compare(db, owner, self._embedder.name, vector, chosen, scope.ids)
        except SQLAlchemyError:
            raise
        except Exception:
            logger.exception("Could not embed a query, so it was searched by keywords only.")
            return cosines
        positions, inside = scope.positions(compared.ids)
        cosines[positions] = compared.cosines[inside]
        return cosines

    def _reranked(self, question: str, found: list[Passage]) -> list[Passage]:
        seen: Counter[tuple[str, int]] = Counter()
        read: list[Passage] = []
        for passage in found[: 3 * _RERANKED]:
            page = passage.document_id, passage.page
            seen[page] += 1
            if seen[page] <= _RERANKED_OF_A_PAGE and len(read) < _RERANKED:
                read.append(passage)
        texts = [in_context(passage.text, passage.section, passage.context) for passage in read]
        if len(read) < 2 or not (scores := self.relevance(question, texts)):
            return found
        gains = {p: _RERANKER_WEIGHT * (score - min(scores)) for p, score in zip(read, scores, strict=True)}
        return sorted((replace(p, score=p.score + gains.get(p, 0)) for p in found), key=lambda p: -p.score)


def _known(cosine: float) -> float | None:
    return None if np.isnan(cosine) else float(cosine)


def _without_repeated_words(query: str, matcher: Matcher) -> str:
    """A word of the running header, such as a company's name, draws a vector towards title pages."""

    def repeats(piece: str) -> bool:
        if not terms(piece) or not all(map(str.isalpha, words(piece))):
            return False
        return all(map(matcher.is_on_most_pages, keywords.phrases_of(piece)))

    pieces = query.split()
    if len(pieces) > keywords.MAX_QUERY_TERMS:
        return query
    kept = " ".join(piece for piece in pieces if not repeats(piece))
    return kept if terms(kept) and len(kept.split()) < len(pieces) else query
