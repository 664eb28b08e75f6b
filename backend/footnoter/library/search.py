"""Search that fuses keywords with vectors."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from footnoter.core.documents import Passage
from footnoter.core.model import Embedder, Reranker
from footnoter.store import documents as stored
from footnoter.store import keywords
from footnoter.store.database import Database
from footnoter.store.vectors import Similarities, VectorIndex

logger = logging.getLogger(__name__)

_CANDIDATES = 100
_RANK_OFFSET = 60


class Searcher:
    def __init__(
        self, database: Database, vectors: VectorIndex, embedder: Embedder | None, reranker: Reranker | None
    ) -> None:
        self._reranker = reranker
        self._database = database
        self._vectors = vectors
        self._embedder = embedder

    def search(
        self, owner: str, query: str, document_ids: Sequence[str] | None, limit: int, rerank: bool = False
    ) -> list[Passage]:
        if limit < 1 or not query.strip():
            return []
        depth = max(limit, _CANDIDATES)
        chosen = None if document_ids is None else list(dict.fromkeys(document_ids))
        similarities = self._similarities(owner, query, chosen)
        by_meaning = similarities.best(depth) if similarities else []
        with self._database.reading() as connection:
            by_words = keywords.search(connection, owner, query, chosen, depth)
            cosines = similarities.of(by_words + by_meaning) if similarities else {}
            scores = _fuse(by_words, by_meaning, cosines)
            best = sorted(scores, key=lambda n: -scores[n])[:limit]
            passages = stored.passages_by_id(connection, owner, best)
        return [
            replace(passages[n], score=scores[n], similarity=cosines.get(n)) for n in best if n in passages
        ]

    def closeness(self, query: str, texts: Sequence[str]) -> list[float]:
        if self._embedder is None or not self._embedder.ready or not texts:
            return []
        cosines = self._embedder.embed_passages(texts) @ self._embedder.embed_queries([query])[0]
        return list(map(float, cosines))

    def relevance(self, query: str, texts: Sequence[str]) -> list[float]:
        if self._reranker is None or not self._reranker.ready:
            return []
        return self._reranker.score(query, texts)

    def _similarities(self, owner: str, query: str, chosen: Sequence[str] | None) -> Similarities | None:
        if self._embedder is None or not self._embedder.ready:
            return None
        matrix = self._vectors.matrix(owner, self._embedder.name)
        if not matrix.covers_any(chosen):
            return None
        try:
            return matrix.compare(self._embedder.embed_queries([query])[0], chosen)
        except Exception:
            logger.exception("Could not embed a query, so it was searched by keywords only.")
            return None


def _fuse(by_words: list[int], by_meaning: list[int], cosines: dict[int, float]) -> dict[int, float]:
    """Reciprocal rank fusion."""
    # A passage still waiting for its vector has one vote where others have two, so it counts double.
    scores = {n: (1 if n in cosines else 2) / (_RANK_OFFSET + rank) for rank, n in enumerate(by_words, 1)}
    for rank, n in enumerate(by_meaning, 1):
        scores[n] = scores.get(n, 0.0) + 1 / (_RANK_OFFSET + rank)
    return scores
