"""Gives each requirement its verdict, by code alone."""

from collections.abc import Sequence

from footnoter.orchestrator.comparison.by_values import judge_values, kinds_of
from footnoter.orchestrator.comparison.by_words import judge_words
from footnoter.orchestrator.comparison.facts import Fact, Facts
from footnoter.orchestrator.comparison.findings import Finding, undecided
from footnoter.orchestrator.comparison.pairing import Pairing, pair
from footnoter.orchestrator.comparison.rules import Requirement
from footnoter.orchestrator.comparison.vocabulary import topic_terms


class Judge:
    def __init__(self, facts: Facts, general: frozenset[str]) -> None:
        self.facts = facts
        self.general = general

    def find(self, requirement: Requirement) -> Finding:
        kinds = kinds_of(requirement)
        if not kinds:
            return judge_words(requirement, self.facts, self.general)
        candidates = [(fact, kind) for kind in kinds for fact in self.facts.with_kind(kind)]
        pairings = [(p, kind) for f, kind in candidates if (p := pair(requirement, f, kind, self.general))]
        sure: list[Fact] = []
        for kind in kinds:
            own = [p for p, of in pairings if p.sure and of == kind]
            best = max((p.share for p in own), default=0)
            sure += [p.fact for p in own if p.share == best]
        if sure and (finding := self.rule_on(requirement, list(dict.fromkeys(sure)))).facts:
            return finding
        asked = topic_terms(requirement.values.rest) - self.general
        # "Warranty: lifetime" has no figure, but is hardly silent.
        worded = [
            Pairing(f, False, 0.5)
            for f in self.facts.with_terms(asked)
            if asked <= f.terms
            and (not f.values or (topic_terms(f.statement.label) or f.naming_terms()) <= asked)
        ]
        return undecided(requirement, [p for p, _ in pairings if not p.sure] + worded)

    def rule_on(self, requirement: Requirement, facts: Sequence[Fact]) -> Finding:
        return judge_values(requirement, facts, self.facts.decimal_commas)


class Taken:
    """A value that surely answers one requirement is no lead for another that is worded differently."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        settled = [finding for finding in findings if finding.is_settled and kinds_of(finding.requirement)]
        self._kinds: dict[Fact, set[str]] = {}
        for finding in settled:
            for fact in finding.facts:
                self._kinds.setdefault(fact, set()).update(kinds_of(finding.requirement))

    def free_for(self, requirement: Requirement, facts: Sequence[Fact]) -> list[Fact]:
        kinds, words = set(kinds_of(requirement)), topic_terms(requirement.text)
        return [f for f in facts if f not in self._kinds or f.terms <= words or kinds - self._kinds[f]]
