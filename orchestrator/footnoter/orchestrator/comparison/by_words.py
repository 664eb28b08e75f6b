"""Judges a requirement that has no figure or code: something to have, to be or to avoid."""

import re
from collections.abc import Sequence

from footnoter.orchestrator.comparison.facts import Fact, Facts
from footnoter.orchestrator.comparison.findings import FORBIDDEN, HEDGED, Finding, few, undecided
from footnoter.orchestrator.comparison.pairing import Pairing
from footnoter.orchestrator.comparison.rules import Requirement
from footnoter.orchestrator.comparison.vocabulary import (
    LIGHT_VERBS,
    QUALIFIERS,
    on_opposite_sides,
    ordered_terms,
    proofs_in,
    topic_terms,
)

_YES = re.compile(r"[✓✔]|(?:yes|y|true|included|standard|fitted|supported|built-in|present|provided)\b", re.I)
_BANNED_LIST = re.compile(r"\bnot (?:contain|include|use)\b|\b(?:prohibited|forbidden|banned)$")
# A forbidden thing is often named to say that it is kept out.
_KEPT_OUT = re.compile(
    r"\b(?:zero|nil|negative|n\.?d|avoid\w*|eliminat\w+|remov(?:es?|ed)|phased out|ban(?:s|ned)?|forbid\w*|prohibits?"
    r"|prevent\w*|(?:test|check|screen)\w* for)\b|<|(?<![\d.,])0(?![.,]?\d)",
    re.IGNORECASE,
)


def judge_words(requirement: Requirement, facts: Facts, general: frozenset[str]) -> Finding:
    subject = topic_terms(requirement.subject)
    # "Waterproof" in a jacket's title says nothing of its zips.
    general -= topic_terms(requirement.demand) - subject
    options = [terms - general or terms for terms in _options(requirement)]
    proofs = proofs_in(requirement.text)
    pairings: list[Pairing] = []
    stances = {}
    for asked in filter(None, options):
        for fact in facts.with_terms(asked):
            share = len(asked & topic_terms(fact.text)) / len(asked)
            is_whole = share == 1 and proofs <= proofs_in(fact.text) and _stand_together(asked, fact, general)
            if (
                is_whole
                and not requirement.is_doubly_negative
                and not on_opposite_sides(requirement.text, fact.text)
            ):
                stances[fact] = fact.stance(asked)
            elif subject and subject == topic_terms(fact.statement.label):
                pairings.append(Pairing(fact, False, 1))
            elif share >= 0.5 or (fact.owner and fact.owner <= asked):
                pairings.append(Pairing(fact, False, share))
    if not stances:
        if requirement.forbids:
            pairings += [Pairing(f, False, 0.5) for f in facts.with_compounds(frozenset().union(*options))]
        return undecided(requirement, pairings)
    said = set(stances.values())
    quoted = few({stance: fact for fact, stance in reversed(stances.items())}.values())
    if len(said) > 1 or said == {"hedges"}:
        reason = HEDGED.reason if "hedges" in said else "The document says both."
        return Finding(requirement, "unclear", reason, quoted)
    if said == {"denies"} and not requirement.forbids and re.search(r"\bany\b", requirement.demand):
        return Finding(requirement, "unclear", "The document says that there are none.", quoted)
    if said == {"affirms"} and requirement.forbids and all(_KEPT_OUT.search(f.clause) for f in stances):
        return Finding(requirement, "unclear", "The document names it, but may be ruling it out.", quoted)
    if (said == {"affirms"}) == requirement.forbids:
        reason = FORBIDDEN.reason if requirement.forbids else "The document says otherwise."
        return Finding(requirement, "not_met", reason, quoted)
    if requirement.forbids and not all(any(o <= topic_terms(f.text) for f in stances) for o in options):
        return Finding(requirement, "unclear", "Only some of what is forbidden is ruled out.", quoted)
    is_sweeping = requirement.forbids or re.match(r"(?:All|Every|Each)\b", requirement.text)
    if is_sweeping and all(fact.owner - general - topic_terms(requirement.text) for fact in stances):
        return Finding(requirement, "unclear", "The document says so of one part only.", quoted)
    if not requirement.forbids and all(_is_only_a_label(fact, options) for fact in stances):
        return Finding(requirement, "unclear", "The document lists it, without a plain yes.", quoted)
    return Finding(requirement, "met", "The document says so.", quoted)


def _is_only_a_label(fact: Fact, options: Sequence[frozenset[str]]) -> bool:
    """As in "Remote lock: in a later update"."""
    in_value = any(not asked.isdisjoint(topic_terms(fact.clause)) for asked in options)
    return not in_value and not _YES.match(fact.statement.body)


def _options(requirement: Requirement) -> list[frozenset[str]]:
    """The terms of each alternative in "a degree in physics or mathematics"."""
    text = re.sub(r"\bfree (?:of|from)\b|-free\b", " ", requirement.text)
    if requirement.forbids and _BANNED_LIST.search(text):
        # Each of "lead, tin and zinc" is forbidden by itself.
        text = re.sub(r"\band\b(?!.*\b(?:must|shall)\b)", "or", text)
    if not re.search(r"\bor\b", text):
        return [topic_terms(text)]
    demanded = topic_terms(requirement.demand)
    if demanded and " or " in requirement.subject and " or " not in requirement.demand:
        # What is asked of "plastic cups or plates" is asked of each.
        return [topic_terms(one) | demanded for one in re.split(r",? or |, ", requirement.subject)]
    first, *others = re.split(r",? or |, ", text)
    shared, first = re.split(
        r"^(.*\b(?:in|of|with|be|have|contain|include|use|from|by|to|as)\b|.*:|)", first
    )[1:]
    # In "a steel or aluminium frame", the last word belongs to both.
    ending = ordered_terms(others[-1])[1:] if others and len(ordered_terms(first)) == 1 else []
    return [
        topic_terms(f"{shared} {option}") | set(ending) for option in (first, *others) if topic_terms(option)
    ]


def _stand_together(asked: frozenset[str], fact: Fact, general: frozenset[str]) -> bool:
    """The words form one phrase. "The wrapper sits in a recyclable box" has no recyclable wrapper."""
    passed_over = (general | LIGHT_VERBS | {"free"}) - asked
    terms = [term for term in ordered_terms(fact.text) if term not in passed_over]
    nearby = [own for piece in re.split(", | and ", fact.text) if (own := topic_terms(piece)) & asked]
    if any((own - asked) & QUALIFIERS for own in nearby) or re.search(r"\b[Oo]nly\b", fact.clause):
        return False
    terms = [term for term, before in zip(terms, ["", *terms], strict=False) if term != before]
    return any(set(terms[start : start + len(asked)]) == asked for start in range(len(terms)))
