"""The parts of a statement that code can compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from footnoter.core.quantities import Figure
from footnoter.orchestrator.claims.clauses import Clause, clauses_of
from footnoter.orchestrator.claims.mentions import Mention, mentions_in
from footnoter.orchestrator.claims.subjects import subject_of
from footnoter.orchestrator.claims.tokens import Token, tokens_of
from footnoter.orchestrator.claims.vocabulary import OPTIONAL


@dataclass(frozen=True, eq=False)
class Facts:
    tokens: tuple[Token, ...]
    subject: Sequence[Token] = ()

    def _keys(self, *kinds: str) -> frozenset[str]:
        return frozenset(token.key for token in self.tokens if token.kind in kinds and token.key)

    @cached_property
    def figures(self) -> tuple[Figure, ...]:
        return tuple(token.figure for token in self.tokens if token.figure)

    @cached_property
    def codes(self) -> frozenset[str]:
        return self._keys("code")

    @cached_property
    def years(self) -> frozenset[str]:
        return self._keys("year")

    @cached_property
    def terms(self) -> frozenset[str]:
        return self._keys("word", "name") - OPTIONAL

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(token.key for token in self.tokens if token.key)

    @cached_property
    def topic(self) -> frozenset[str]:
        return frozenset(token.key for token in self.subject)

    @cached_property
    def amounts(self) -> list[Mention]:
        return mentions_in(self.tokens, ("figure",))

    @cached_property
    def times(self) -> list[Mention]:
        return mentions_in(self.tokens, ("date", "year"))

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses_of(self.tokens, self.topic)


@lru_cache(maxsize=1_000)
def facts_of(statement: str) -> Facts:
    tokens = tokens_of(statement)
    return Facts(tokens, subject_of(tokens))
