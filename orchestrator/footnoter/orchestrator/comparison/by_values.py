"""Judges a requirement's figures and codes against the statements that are about it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from footnoter.orchestrator.comparison.amounts import Amount
from footnoter.orchestrator.comparison.codes import Code, compare_codes
from footnoter.orchestrator.comparison.facts import Fact
from footnoter.orchestrator.comparison.findings import FORBIDDEN, HEDGED, Finding, few
from footnoter.orchestrator.comparison.limits import Ruling, compare_amounts
from footnoter.orchestrator.comparison.rules import Requirement

_TIMES = {"", "hour", "day", "night", "week", "month", "year"}
_MOST_FIGURES = 12
_CURRENT = re.compile(r"V ?(AC|DC)\b")
_CONFLICT = Ruling("unclear", "The document gives values that disagree.")


def kinds_of(requirement: Requirement) -> list[str]:
    kinds = [group[0].kind for group in _amount_groups(requirement)]
    return list(dict.fromkeys(kinds + [code.family for code in requirement.values.codes]))


def judge_values(requirement: Requirement, facts: Sequence[Fact], decimal_commas: bool) -> Finding:
    """Compares the values, given that these statements are about the requirement."""
    if len(requirement.values.amounts) > _MOST_FIGURES:
        return Finding(requirement, "unclear", "The rule has too many figures to pair up.", few(facts))
    results = [_by_amount(requirement, group, facts, decimal_commas) for group in _amount_groups(requirement)]
    results += [_by_code(requirement, group, facts) for group in _code_groups(requirement)]
    quoted = [fact for _, used in results for fact in used]
    rulings = [ruling for ruling, _ in results]
    failed = [ruling for ruling in rulings if ruling.verdict == "not_met"]
    kinds = [group[0].kind for group in _amount_groups(requirement)]
    if all(ruling.verdict == "met" for ruling in rulings):
        ruling = rulings[0]
    elif failed and (len(set(kinds)) == len(kinds) or len(failed) == len(rulings)):
        ruling = failed[0]
    else:
        partly = Ruling("unclear", "Only a part of the requirement is shown to be met.")
        ruling = next((ruling for ruling in rulings if ruling.verdict == "unclear"), partly)
    if ruling.verdict != "unclear" and not _conditions_hold(requirement, quoted):
        ruling = Ruling("unclear", "The document does not give it under the rule's conditions.")
    return Finding(requirement, ruling.verdict, ruling.reason, few(quoted))


def _by_amount(
    requirement: Requirement, group: Sequence[Amount], facts: Sequence[Fact], decimal_commas: bool
) -> tuple[Ruling, list[Fact]]:
    rulings = {f: ruling for f in facts if (ruling := _one_fact(requirement, group, f, decimal_commas))}
    if not rulings:
        return Ruling("not_stated", ""), []
    if len({ruling.verdict for ruling in rulings.values()}) > 1:
        return _CONFLICT, list({ruling.verdict: fact for fact, ruling in rulings.items()}.values())
    return next(iter(rulings.values())), list(rulings)


def _one_fact(
    requirement: Requirement, group: Sequence[Amount], fact: Fact, decimal_commas: bool
) -> Ruling | None:
    stated = [amount for amount in fact.values.amounts if amount.kind == group[0].kind]
    if not stated:
        return None
    periods = {requirement.values.period, fact.values.period}
    # A share or a duration may leave "a year" unsaid. A sum of money may not.
    may_be_unsaid = (
        "" in periods and periods <= _TIMES and group[0].kind not in ("money", "kilogram", "count")
    )
    if len(periods) > 1 and not may_be_unsaid:
        return Ruling("unclear", "The two figures are not given for the same period or portion.")
    currents = [set(_CURRENT.findall(text)) for text in (requirement.text, fact.text)]
    if all(currents) and currents[0].isdisjoint(currents[1]):
        return Ruling("not_met", "One is alternating current, and the other direct.")

    def against(required: Amount, amount: Amount) -> Ruling:
        return compare_amounts(required, amount, requirement.text, decimal_commas)

    if any(amount.joined == "by" for amount in (*group, *stated)):
        sides = [replace(group[0], low=a.low, high=a.high) for a in group]
        bound = next((a.shape for a in group if a.shape != "exact"), "exact")
        sides = [_as_bound(side, bound) for side in sides]
        if len(sides) != len(stated) or any(
            against(*p).verdict != "met" for p in zip(sides, stated, strict=True)
        ):
            return Ruling("unclear", "The sides do not all fit in the order given.")
        ruling = Ruling("met", "Every side fits.")
    else:
        rulings = [_best(against(required, amount) for required in group) for amount in stated]
        is_choice = group[0].shape == "exact" and any(amount.joined == "or" for amount in stated)
        agree = len({ruling.verdict for ruling in rulings}) == 1
        ruling = _best(rulings) if is_choice or agree else _CONFLICT
    return HEDGED if ruling.verdict == "met" and fact.stance() != "affirms" else ruling


def _best(rulings: Iterable[Ruling]) -> Ruling:
    return min(rulings, key=lambda ruling: ("met", "unclear", "not_met").index(ruling.verdict))


def _as_bound(side: Amount, shape: str) -> Amount:
    value = side.high if side.low == float("-inf") else side.low
    if shape == "most":
        return replace(side, low=float("-inf"), high=value, shape="most")
    return replace(side, low=value, high=float("inf"), shape="least") if shape == "least" else side


def _is_condition(requirement: Requirement, amount: Amount) -> bool:
    """As "at 1 m" is in "at most 70 dB at 1 m"."""
    has_other = len(requirement.values.spans) > 1
    follows = re.search(
        r"\b(?:at|after|under|with|on|per|using)(?: an?(?: \w+ of)?)? $", requirement.text[: amount.start]
    )
    return has_other and amount.shape == "exact" and bool(follows)


def _conditions_hold(requirement: Requirement, facts: Sequence[Fact]) -> bool:
    stated = [amount for fact in facts for amount in fact.values.amounts]
    return all(
        any(a.kind == amount.kind and compare_amounts(amount, a, "").verdict == "met" for a in stated)
        for amount in requirement.values.amounts
        if _is_condition(requirement, amount)
    )


def _amount_groups(requirement: Requirement) -> list[list[Amount]]:
    """Every group must be met. Within one stand alternatives, or the sides of a size."""
    groups: list[list[Amount]] = []
    for amount in requirement.values.amounts:
        if groups and amount.joined and amount.kind == groups[-1][0].kind:
            groups[-1].append(amount)
        elif not _is_condition(requirement, amount):
            groups.append([amount])
    return groups


def _code_groups(requirement: Requirement) -> list[list[Code]]:
    groups: list[list[Code]] = []
    is_choice = False
    # Backwards, since the "or" of "A, B or C" comes last.
    for code in reversed(requirement.values.codes):
        gap = requirement.text[code.end : groups[-1][-1].start].strip() if groups else ""
        is_choice = bool(re.search(r"\bor\b|^/$", gap)) or (is_choice and gap == ",")
        if is_choice and not requirement.forbids:
            groups[-1].append(code)
        else:
            groups.append([code])
    return groups[::-1]


def _by_code(
    requirement: Requirement, group: Sequence[Code], facts: Sequence[Fact]
) -> tuple[Ruling, list[Fact]]:
    found = [
        (compare_codes(required, code), fact)
        for required in group
        for fact in facts
        for code in fact.values.codes
        if code.family == required.family
    ]
    if named := {
        fact.stance(): (ruling, fact) for ruling, fact in reversed(found) if ruling.verdict == "met"
    }:
        quoted = [fact for _, fact in named.values()]
        if len(named) > 1 or "hedges" in named:
            return HEDGED, quoted
        older = [fact for ruling, fact in found if ruling.verdict == "not_met" and fact.stance() == "affirms"]
        if older and (group[0].family == "ip" or (group[0].is_version and group[0].or_better)):
            return _CONFLICT, quoted + older
        if "denies" in named:
            return Ruling("met" if requirement.forbids else "not_met", "The document denies it."), quoted
        return FORBIDDEN if requirement.forbids else named["affirms"][0], quoted
    found = [(ruling, fact) for ruling, fact in found if fact.stance() == "affirms"]
    if not found:
        return Ruling("not_stated", ""), []
    ruling = _best(ruling for ruling, _ in found)
    quoted = [fact for _, fact in found]
    if requirement.forbids or re.search(r"\bor (?:an? )?(?:equivalent|similar|comparable)", requirement.text):
        return Ruling("unclear", "The document names another, which may or may not do."), quoted
    # A product can follow many standards, so naming one says little about another, unless it is listed as the one.
    is_listed = any(fact.statement.label for fact in quoted)
    if group[0].family in ("standard", "mark") and not is_listed and "same number" not in ruling.reason:
        return Ruling("unclear", "The document names others, but not this one."), quoted
    return ruling, quoted
