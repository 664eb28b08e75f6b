"""What became of one requirement."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from footnoter.core.results import Verdict
from footnoter.orchestrator.comparison.facts import Fact
from footnoter.orchestrator.comparison.limits import Ruling
from footnoter.orchestrator.comparison.pairing import Pairing
from footnoter.orchestrator.comparison.rules import Requirement

HEDGED = Ruling("unclear", "The document says so only with a reservation.")
FORBIDDEN = Ruling("not_met", "The rule forbids it.")
_NEAREST = "This is the nearest statement, and it does not settle the matter."
_MOST_QUOTED = 3
_MOST_LEADS = 6


@dataclass(frozen=True)
class Finding:
    requirement: Requirement
    verdict: Verdict
    reason: str = ""
    facts: Sequence[Fact] = ()
    # While no statement is surely about the requirement: those that may be, best first.
    leads: Sequence[Fact] = ()
    is_settled: bool = True


def with_leads(finding: Finding, leads: Sequence[Fact]) -> Finding:
    if not leads:
        return Finding(finding.requirement, "not_stated", is_settled=False)
    return Finding(finding.requirement, "unclear", _NEAREST, leads[:1], leads[:_MOST_LEADS], is_settled=False)


def undecided(requirement: Requirement, pairings: Sequence[Pairing]) -> Finding:
    ranked = sorted(pairings, key=lambda pairing: (-pairing.share, pairing.strays))
    return with_leads(Finding(requirement, "not_stated"), list(dict.fromkeys(p.fact for p in ranked)))


def few(facts: Iterable[Fact]) -> list[Fact]:
    return list({fact.statement: fact for fact in facts}.values())[:_MOST_QUOTED]
