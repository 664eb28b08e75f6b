"""A table without a rules document: the model names the requirements, so every row is still to verify."""

import re
from collections.abc import Sequence
from dataclasses import replace

from footnoter.agents.requirements import read_requirements
from footnoter.core.words import terms
from footnoter.orchestrator.comparison.facts import Fact
from footnoter.orchestrator.comparison.findings import Finding
from footnoter.orchestrator.comparison.judging import Judge
from footnoter.orchestrator.comparison.rules import Requirement
from footnoter.orchestrator.comparison.table import SEEMS_TO_DIFFER, UNKNOWN

_MOST_ROWS = 20
_MOST_LOCAL = 8
_VARIES_BY_MARKET = re.compile(r"\b(?:voltage|frequency|plug|socket|certif\w+|approvals?|allergens?)\b", re.I)
_REASONS = {"met": "Seems to agree.", "not_met": f"{SEEMS_TO_DIFFER}."}


def recalled_findings(listing: str, judge: Judge) -> list[Finding]:
    """`listing` is the model's "property: value" lines, and may be empty."""
    listed = [
        Requirement(r.subject, r.value, is_labelled=bool(r.subject)) for r in read_requirements(listing)
    ]
    findings = [_to_verify(requirement, judge) for requirement in listed[:_MOST_ROWS]]
    covered = {fact.statement for finding in findings for fact in finding.facts}
    local = {f.statement: f for f in judge.facts.all if f.statement not in covered and _is_local(f)}
    return findings + [_unknown(fact) for fact in list(local.values())[:_MOST_LOCAL]]


def _to_verify(requirement: Requirement, judge: Judge) -> Finding:
    finding = judge.find(requirement)
    if not finding.is_settled:
        finding = replace(finding, facts=_labelled_alike(requirement, judge.facts.all))
    otherwise = "Compare the two yourself." if finding.facts else "Not found in the document."
    return replace(finding, verdict="to_verify", reason=_REASONS.get(finding.verdict, otherwise))


def _labelled_alike(requirement: Requirement, facts: Sequence[Fact]) -> list[Fact]:
    asked = terms(requirement.subject)
    return [fact for fact in facts if asked and asked <= terms(fact.statement.label)][:1]


def _is_local(fact: Fact) -> bool:
    """Whether it is the kind of value that changes from one market to the next."""
    has_local_code = any(code.family in ("standard", "mark", "language") for code in fact.values.codes)
    label = fact.statement.label
    return bool(_VARIES_BY_MARKET.search(label)) or (has_local_code and bool(label or fact.terms))


def _unknown(fact: Fact) -> Finding:
    families = [code.family.capitalize() for code in fact.values.codes]
    name = fact.statement.label or families[0]
    reason = "Values like this often differ between markets."
    return Finding(Requirement(name, UNKNOWN, is_labelled=True), "to_verify", reason, [fact])
