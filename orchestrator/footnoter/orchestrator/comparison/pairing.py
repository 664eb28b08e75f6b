"""Decides by their words whether a statement speaks of what a requirement asks about."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from footnoter.orchestrator.comparison.facts import Fact, Facts
from footnoter.orchestrator.comparison.rules import Requirement
from footnoter.orchestrator.comparison.units import kind_of
from footnoter.orchestrator.comparison.vocabulary import (
    DIMENSIONS,
    IMPLIED,
    LIGHT_VERBS,
    MEASURES,
    PARTS,
    QUALIFIERS,
    on_opposite_sides,
    topic_terms,
)

_USUAL_SUBJECT = 3
_CIRCUMSTANCE = re.compile(r" (?:after|at|during|of one) [a-z ]+$")
_OPENING_FACTS = 5
_INTRODUCES = re.compile(r"\bis an? ([\w -]+?)(?= (?:for|with|that|which|made|of)\b|[,.]|$)")
_BEARS = re.compile(r"\b(?:holds?|carries|takes|bears|withstands) (?:up to |a maximum of )?\d")
_INITIALS = re.compile(r"\(([A-Z]{2,6})\)")


@dataclass(frozen=True)
class Pairing:
    fact: Fact
    # Only a sure pairing can give a verdict. Any other is shown as the nearest statement.
    sure: bool
    # The share of the requirement's words that the clause itself holds.
    share: float
    strays: int = 0


def general_terms(
    requirements: Sequence[Requirement], rules_title: str, subject_title: str, facts: Facts
) -> frozenset[str]:
    """Words for the checked thing as a whole, such as "kettle", which its document need not repeat."""
    subjects = Counter(topic_terms(r.subject) for r in requirements if not r.is_labelled)
    usual = {
        t for terms, count in subjects.items() if count >= _USUAL_SUBJECT and len(terms) == 1 for t in terms
    }
    titled = topic_terms(rules_title) & {term for terms in subjects if len(terms) == 1 for term in terms}
    # "The battery" in rules for batteries is only a part of a laptop, whose document then mentions it.
    wholes = {term for term in usual | titled if not _is_a_part(term, facts)}
    # A title such as "Fat and sugar analysis" names properties, not the thing.
    labels = [fact.statement.label for fact in facts.with_terms(topic_terms(subject_title)) if fact.values]
    properties = {term for terms in map(topic_terms, labels) if len(terms) == 1 for term in terms}
    return topic_terms(subject_title) - properties | wholes


def _is_a_part(term: str, facts: Facts) -> bool:
    """Unless the document opens by saying that its subject is one, as in "The Volt is a folding bicycle"."""
    kinds = [found[1] for fact in facts.all[:_OPENING_FACTS] if (found := _INTRODUCES.search(fact.text))]
    return bool(facts.with_terms([term])) and term not in topic_terms(" ".join(kinds))


def pair(requirement: Requirement, fact: Fact, kind: str, general: frozenset[str]) -> Pairing | None:
    """Both hold a value of that `kind`. None when they are plainly about different things."""
    implied = next((terms for unit, terms in IMPLIED.items() if kind_of(unit) == kind), frozenset())
    named = topic_terms(requirement.values.rest)
    asked = named - general - implied
    own = fact.terms - general - implied
    if asked & DIMENSIONS and own & DIMENSIONS and not asked & own & DIMENSIONS:
        return None
    if (initials := _INITIALS.search(requirement.text)) and topic_terms(initials[1]) == fact.naming_terms(
        kind
    ):
        return Pairing(fact, True, 1.0)
    needed = asked - DIMENSIONS - MEASURES or asked
    held, missing = needed & own, needed - own
    allowed = asked | general | requirement.setting
    strays = (fact.naming_terms(kind) & own) - allowed - LIGHT_VERBS
    if needed or any(amount.joined == "by" for amount in fact.values.amounts):
        strays -= DIMENSIONS | MEASURES
    if kind == "count" and (
        counted := topic_terms(" ".join(fact.values.rest[fact.kinds[kind][1] :].split()[:2]))
    ):
        # "Each partner gets 5 laptops" does not count partners.
        strays |= counted if counted.isdisjoint(allowed) else frozenset()
    codes = {code.value for code in requirement.values.codes if code.family == kind}

    if codes and (not needed or (requirement.is_labelled and kind.startswith(("version of", "level in")))):
        sure = not (strays if kind == "language" else strays & (fact.owner | PARTS))
    elif not missing:
        sure = not strays or len(held) > 1 or bool(codes and held and not fact.statement.label)
    else:
        sure = not own - asked - DIMENSIONS - MEASURES - LIGHT_VERBS and _can_spare(
            missing, held, requirement, fact
        )
    sure = sure and not _is_about_another(requirement, fact, allowed, is_about_the_whole=not needed)

    names_it = kind != "language" and any(code.value in codes for code in fact.values.codes)
    # Any volume is a lead for "the net volume".
    is_implied = implied and (not (needed and strays) or (len(needed) == 1 and implied <= named))
    is_near = held - LIGHT_VERBS or (held and not missing) or is_implied
    share = len(held) / len(needed) if needed else 1.0
    return Pairing(fact, sure, share, len(strays)) if sure or names_it or is_near else None


def _can_spare(missing: frozenset[str], held: frozenset[str], requirement: Requirement, fact: Fact) -> bool:
    """Whether a statement that has no word to the contrary may lack these words of the rule."""
    statement = fact.statement
    missing -= topic_terms(f"{statement.heading} {'' if statement.label else statement.body}")
    if not missing or missing & (QUALIFIERS | PARTS):
        return not missing
    # "Shrinkage" answers "shrinkage after washing", but "fat" does not answer "trans fat".
    circumstances = topic_terms(" ".join(_CIRCUMSTANCE.findall(requirement.subject)))
    return bool(held) and (missing <= circumstances or (len(missing) == 1 and len(held) > 1))


def _is_about_another(
    requirement: Requirement, fact: Fact, allowed: frozenset[str], is_about_the_whole: bool
) -> bool:
    """The box and not the product, the motor and not the whole, or the tenant and not the landlord."""
    heading = topic_terms(fact.statement.heading)
    qualifiers = (fact.terms | (heading if heading <= QUALIFIERS else frozenset())) & QUALIFIERS
    parts = (fact.owner | (heading if is_about_the_whole else frozenset())) & PARTS
    is_other_side = on_opposite_sides(requirement.text, fact.statement.body)
    # What a thing holds is not what it weighs.
    is_load = IMPLIED["kg"] <= topic_terms(requirement.text) - fact.terms and _BEARS.search(fact.clause)
    return is_other_side or bool(is_load or (qualifiers | parts) - allowed)
