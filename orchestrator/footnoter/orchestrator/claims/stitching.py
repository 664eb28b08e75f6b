"""Tells when a claim joins one statement's subject to what is said of another, or of nothing."""

from collections.abc import Collection, Sequence

from footnoter.orchestrator.claims.evidence import Quote
from footnoter.orchestrator.claims.facts import Facts
from footnoter.orchestrator.claims.subjects import is_plural
from footnoter.orchestrator.claims.vocabulary import keys_of

# A text goes on with these for something that it has already named.
_STAND_INS = keys_of(
    """appliance approach building business device drug firm group item machine method model organisation
    product programme project scheme service site study system tool unit vehicle"""
)


def only_names(claim: Facts, quote: Quote) -> bool:
    """Whether the statement has the claim's subject, and says something else about it."""
    stated = quote.facts
    shared = stated.keys & (claim.terms | claim.codes | {m.token.key for m in (*claim.amounts, *claim.times)})
    return bool(stated.topic and stated.terms - stated.topic) and shared <= stated.topic


def says_it_of_another(
    claim: Facts, chosen: Sequence[Quote], passage: Sequence[Quote], given: Collection[str]
) -> bool:
    """`given` are the words of the passage's titles, which all of it is about."""
    named = [other for other in passage if other.facts.topic and other.facts.topic <= claim.keys]
    unquoted = claim.terms.difference(*(quote.facts.keys for quote in chosen))
    lenders = [other for other in passage if unquoted & other.facts.keys]
    for quote in (*chosen, *lenders) if named else ():
        stated = quote.facts
        if only_names(claim, quote) or (stated.topic and stated.topic <= claim.keys):
            continue
        context = stated.keys | (quote.antecedent.facts.keys if quote.antecedent else frozenset())
        for other in named:
            apart = other.facts.topic.difference(context, given)
            if apart and _are_two_things(quote, other):
                shared = (claim.keys & stated.keys) - other.facts.topic
                borrowed = shared.difference(
                    stated.topic, *(each.facts.keys for each in passage if _is_about(each, apart))
                )
                if borrowed and 2 * len(borrowed) >= len(shared):
                    return True
    return False


def _is_about(quote: Quote, keys: frozenset[str]) -> bool:
    return any(each and keys <= each.facts.keys for each in (quote, quote.antecedent))


def _are_two_things(quote: Quote, other: Quote) -> bool:
    ours, theirs = quote.facts.topic, other.facts.topic
    one, two = quote.facts.subject, other.facts.subject
    if ours & theirs:
        return one[-1].key == two[-1].key and not (ours <= theirs or theirs <= ours)
    if quote.antecedent:
        return not quote.antecedent.facts.topic <= _STAND_INS
    if not one:
        return False
    are_names = all(each[0].kind == "name" and (len(each) > 1 or not each[0].opens) for each in (one, two))
    return are_names or (is_plural(one[-1]) and is_plural(two[-1]) and not ours <= _STAND_INS)
