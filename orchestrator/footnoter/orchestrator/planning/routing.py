"""Finds the agents nearest to a message, by meaning when there are embeddings and by words otherwise."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footnoter.agents.base import Agent
from footnoter.core.model import Embedder, Vectors
from footnoter.core.words import terms

INTERNAL = "internal_agent"
EXTERNAL = "external_agent"

_CLAUSE_BREAK = re.compile(r"[.;?!]\s+|,? (?:and then|and also|then|also|and|plus) ", re.IGNORECASE)
_MOST_CLAUSES = 8
_CLEAR_MATCH = 0.45


@dataclass(frozen=True)
class Nearest:
    """Agents other than the two general ones."""

    # Those that some part of the message clearly calls for, in the order of those parts.
    called_for: list[str]
    # All of them, nearest first.
    ranked: list[str]


class Router:
    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder
        self._vectors: dict[str, Vectors] = {}

    async def nearest(self, message: str, agents: Sequence[Agent]) -> Nearest:
        specialists = [agent for agent in agents if agent.name not in (INTERNAL, EXTERNAL)]
        if not specialists:
            return Nearest([], [])
        clauses = [clause for clause in _CLAUSE_BREAK.split(message) if terms(clause)][:_MOST_CLAUSES]
        scores = await asyncio.to_thread(self._score, clauses or [message], agents)
        winners = [agents[int(row.argmax())] for row in scores if row.max() >= _CLEAR_MATCH]
        best = dict(zip((agent.name for agent in agents), scores.max(axis=0), strict=True))
        return Nearest(
            called_for=list(dict.fromkeys(agent.name for agent in winners if agent in specialists)),
            ranked=sorted((agent.name for agent in specialists), key=lambda name: -best[name]),
        )

    def _score(self, clauses: Sequence[str], agents: Sequence[Agent]) -> Vectors:
        """One row per clause, one column per agent."""
        scores = np.array(
            [[_word_score(clause, agent) for agent in agents] for clause in clauses], np.float32
        )
        if self._embedder is None or not self._embedder.ready:
            return scores
        asked = self._embedder.embed_queries(clauses)
        for column, agent in enumerate(agents):
            texts = [agent.description, *agent.examples]
            if new := [text for text in texts if text not in self._vectors]:
                self._vectors.update(zip(new, self._embedder.embed_queries(new), strict=True))
            closeness = (asked @ np.stack([self._vectors[text] for text in texts]).T).max(axis=1)
            scores[:, column] = np.maximum(scores[:, column], closeness)
        return scores


def _word_score(clause: str, agent: Agent) -> float:
    asked = terms(clause)
    if not asked:
        return 0.0
    if agent.name not in (INTERNAL, EXTERNAL) and (name := terms(agent.name) - {"agent"}) and name <= asked:
        return 1.0
    return max(len(asked & terms(text)) for text in (agent.description, *agent.examples)) / (len(asked) + 1)
