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
    PARTS,
    QUALIFIERS,
    side_of,
    topic_terms,
)

_USUAL_SUBJECT = 3
_OPENING_FACTS = 5
_INTRODUCES = re.compile(r"\bis an? ([\w -]+?)(?= (?:for|with|that|which|made|of)\b|[,.]|$)")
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
    return topic_terms(subject_title) | wholes


def _is_a_part(term: str, facts: Facts) -> bool:
    """Unless the document opens by saying that its subject is one, as in "The Volt is a folding bicycle"."""
    kinds = [found[1] for fact in facts.all[:_OPENING_FACTS] if (found := _INTRODUCES.search(fact.text))]
    return bool(facts.with_terms([term])) and term not in topic_terms(" ".join(kinds))


def pair(requirement: Requirement, fact: Fact, kind: str, general: frozenset[str]) -> Pairing | None:
    """Both hold a value of that `kind`. None when they are plainly about different things."""
    implied = next((terms for unit, terms in IMPLIED.items() if kind_of(unit) == kind), frozenset())
    asked = topic_terms(requirement.values.rest) - general - implied
    own = fact.terms - general - implied
    if asked & DIMENSIONS and own & DIMENSIONS and not asked & own & DIMENSIONS:
        return None
    if (initials := _INITIALS.search(requirement.text)) and topic_terms(initials[1]) == fact.naming_terms:
        return Pairing(fact, True, 1.0)
    needed = asked - DIMENSIONS or asked
    setting = topic_terms(
        f"{requirement.condition} {requirement.source.heading if requirement.source else ''}"
    )
    strays = (
        (fact.naming_terms & own) - asked - setting - LIGHT_VERBS - (DIMENSIONS if needed else frozenset())
    )
    heading = topic_terms(fact.statement.heading) - general
    qualified = ((own | (heading if heading <= QUALIFIERS else frozenset())) & QUALIFIERS) - asked - setting
    qualified |= ((fact.owner | (frozenset() if needed else heading)) & PARTS) - asked - setting - general
    held = needed & own
    missing = needed - own
    share = len(held) / len(needed) if needed else 1.0
    is_code = any(code.family == kind for code in requirement.values.codes)

    if is_code and (not needed or (requirement.is_labelled and kind.startswith(("version of", "level in")))):
        sure = not (strays if kind == "language" else strays & (fact.owner | PARTS))
    elif not missing:
        sure = not strays or len(held) > 1 or (is_code and bool(held) and not fact.statement.label)
    elif own - asked - DIMENSIONS:
        sure = False
    else:
        # With no word of its own to the contrary, it may lean on its heading and the rest of its sentence.
        around = heading | (frozenset() if fact.statement.label else topic_terms(fact.statement.body))
        sure = missing <= around or (len(missing) == 1 and len(held) > 1 and not missing & QUALIFIERS)
    is_other_side = {side_of(requirement.text), side_of(fact.statement.body)} == {0, 1}
    is_named = is_code and any(
        a.value == b.value for a in requirement.values.codes for b in fact.values.codes
    )
    if (
        sure
        or (is_named and kind != "language")
        or held - LIGHT_VERBS
        or (held and not missing)
        or (implied and not (needed and strays))
    ):
        return Pairing(fact, sure and not qualified and not is_other_side, share, len(strays))
    return None
