"""Judges a claim that takes its subject from one statement, and the rest from another or from none."""

from collections.abc import Collection, Sequence
from itertools import takewhile

from footnoter.orchestrator.claims.evidence import Quote
from footnoter.orchestrator.claims.facts import Facts, facts_of
from footnoter.orchestrator.claims.subjects import PEOPLE, STAND_INS, is_a_name

_REACH_OF_A_DENIAL = 3


def only_names(claim: Facts, quote: Quote) -> bool:
    """Whether the statement has the claim's subject, and says something else about it."""
    stated = quote.facts
    shared = stated.keys & (claim.terms | claim.codes | {m.token.key for m in (*claim.amounts, *claim.times)})
    return bool(stated.topic and stated.terms - stated.topic) and shared <= stated.topic


def shares_only_a_subject(claim: Facts, chosen: Sequence[Quote]) -> bool:
    """As "The wood glue is toxic" does with "The wood glue dries clear"."""
    named = frozenset().union(*(quote.facts.topic for quote in chosen))
    says_more = claim.topic & named and claim.terms - named - claim.topic
    return bool(says_more) and all(only_names(claim, quote) for quote in chosen)


def writes_out_the_subject(claim: Facts, quote: Quote, other: Quote) -> bool:
    """Whether it names the claim's subject where `other` says only "it", and so counts for more."""
    return (
        bool(other.leans_on and not quote.leans_on) and other.facts.topic == quote.facts.topic <= claim.keys
    )


def antecedents(claim: Facts, chosen: Sequence[Quote]) -> list[Quote]:
    """The statements that a reader needs, to see that a quote's "it" is what the claim names."""
    unwritten = (claim.terms | claim.codes).difference(*(facts_of(quote.text).keys for quote in chosen))
    earlier = dict.fromkeys(quote.leans_on[0] for quote in chosen if quote.leans_on)
    return [quote for quote in earlier if unwritten & quote.facts.keys]


def denial_of(claim: Facts, chosen: Sequence[Quote], passage: Sequence[Quote]) -> Quote | None:
    """The statement that holds a word which the quotes lack, if the passage has it only after a "not".

    One that names another subject denies nothing of the claim's.
    """
    for key in sorted(_unquoted(claim, chosen)):
        holders = [quote for quote in passage if key in quote.facts.keys]
        if all(_always_denies(quote, key) for quote in holders) and (
            denial := next((quote for quote in holders if _may_be_about(quote, claim)), None)
        ):
            return denial
    return None


def says_it_of_another(
    claim: Facts, chosen: Sequence[Quote], passage: Sequence[Quote], given: Collection[str]
) -> bool:
    """`given` are the words of the passage's titles, which all of it is about."""
    named = [other for other in passage if other.facts.topic and other.facts.topic <= claim.keys]
    unquoted = _unquoted(claim, chosen)
    lenders = [other for other in passage if unquoted & other.facts.keys]
    for quote in (*chosen, *lenders) if named else ():
        stated = quote.facts
        if only_names(claim, quote) or (stated.topic and stated.topic <= claim.keys):
            continue
        context = stated.keys.union(*(earlier.facts.keys for earlier in quote.leans_on))
        for other in named:
            apart = other.facts.topic.difference(context, given)
            if apart and _are_two_things(quote, other, passage):
                shared = (claim.keys & stated.keys) - other.facts.topic
                borrowed = shared.difference(
                    stated.topic, *(each.facts.keys for each in passage if _is_about(each, apart))
                )
                if borrowed and 2 * len(borrowed) >= len(shared):
                    return True
    return False


def _unquoted(claim: Facts, chosen: Sequence[Quote]) -> frozenset[str]:
    return claim.terms.difference(*(quote.facts.keys for quote in chosen))


def _always_denies(quote: Quote, key: str) -> bool:
    places = (index for index, token in enumerate(quote.facts.tokens) if token.key == key)
    return not quote.row and all(_is_denied(quote.facts, index) for index in places)


def _may_be_about(quote: Quote, claim: Facts) -> bool:
    topic, is_impersonal = quote.facts.topic, quote.facts.tokens[0].text in ("it", "there")
    return bool(quote.leans_on or is_impersonal or (topic and topic <= claim.keys | STAND_INS))


def _is_denied(stated: Facts, index: int) -> bool:
    before = stated.tokens[max(0, index - _REACH_OF_A_DENIAL) : index]
    between = takewhile(lambda token: not token.key and token.text.isalpha(), reversed(before))
    return any(token.kind == "not" and token.text != "un" for token in between)


def _is_about(quote: Quote, keys: frozenset[str]) -> bool:
    return any(keys <= each.facts.keys for each in (quote, *quote.leans_on[:1]))


def _are_two_things(quote: Quote, other: Quote, passage: Sequence[Quote]) -> bool:
    first = quote.leans_on[0].facts if quote.leans_on else quote.facts
    ours, theirs = first.topic, other.facts.topic
    if ours & theirs:
        return first.subject[-1].key == other.facts.subject[-1].key and bool(ours - theirs and theirs - ours)
    if not ours or ours <= STAND_INS:
        return False
    if not quote.leans_on:
        return all(
            is_a_name(each) and (len(each) > 1 or not each[0].opens)
            for each in (first.subject, other.facts.subject)
        )
    # "It" may reach past a remark to the passage's main subject, but not past its like, nor forwards.
    earlier = [
        each for each in takewhile(lambda each: each is not quote, passage) if theirs <= each.facts.keys
    ]
    if not earlier:
        return True
    pronoun = facts_of(quote.text).tokens[0].text
    are_people = pronoun in PEOPLE and all(
        len(each) > 1 and is_a_name(each) for each in (first.subject, other.facts.subject)
    )
    return are_people or bool((first.terms - ours) & (earlier[-1].facts.terms | other.facts.terms) - theirs)
