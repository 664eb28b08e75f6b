"""Gives each requirement its verdict, by code alone."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from footnoter.core.results import Verdict
from footnoter.orchestrator.comparison.amounts import Amount
from footnoter.orchestrator.comparison.codes import Code, compare_codes
from footnoter.orchestrator.comparison.facts import Fact, Facts
from footnoter.orchestrator.comparison.limits import Ruling, compare_amounts
from footnoter.orchestrator.comparison.pairing import Pairing, pair
from footnoter.orchestrator.comparison.rules import Requirement
from footnoter.orchestrator.comparison.vocabulary import QUALIFIERS, ordered_terms, topic_terms

HEDGED = Ruling("unclear", "The document says so only with a reservation.")
_CONFLICT = Ruling("unclear", "The document gives values that disagree.")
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


class Judge:
    def __init__(self, facts: Facts, general: frozenset[str]) -> None:
        self.facts = facts
        self.general = general

    def find(self, requirement: Requirement) -> Finding:
        kinds = kinds_of(requirement)
        if not kinds:
            return self._by_words(requirement)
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
            if asked <= f.terms and (not f.values or f.naming_terms() <= asked)
        ]
        return _open(requirement, [p for p, _ in pairings if not p.sure] + worded)

    def rule_on(self, requirement: Requirement, facts: Sequence[Fact]) -> Finding:
        """Compares the values, given that these statements are about the requirement."""
        results = [self._by_amount(requirement, group, facts) for group in _amount_groups(requirement)]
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
        return Finding(requirement, ruling.verdict, ruling.reason, _few(quoted))

    def _by_amount(
        self, requirement: Requirement, group: Sequence[Amount], facts: Sequence[Fact]
    ) -> tuple[Ruling, list[Fact]]:
        rulings = {f: ruling for f in facts if (ruling := self._one_fact(requirement, group, f))}
        if not rulings:
            return Ruling("not_stated", ""), []
        if len({ruling.verdict for ruling in rulings.values()}) > 1:
            return _CONFLICT, list({ruling.verdict: fact for fact, ruling in rulings.items()}.values())
        return next(iter(rulings.values())), list(rulings)

    def _one_fact(self, requirement: Requirement, group: Sequence[Amount], fact: Fact) -> Ruling | None:
        stated = [amount for amount in fact.values.amounts if amount.kind == group[0].kind]
        if not stated:
            return None
        periods = {requirement.values.period, fact.values.period}
        if len(periods) > 1 and ("" not in periods or group[0].kind in ("money", "kilogram", "count")):
            return Ruling("unclear", "The two figures are not given for the same period or portion.")

        def against(required: Amount, amount: Amount) -> Ruling:
            return compare_amounts(required, amount, requirement.text, self.facts.decimal_commas)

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

    def _by_words(self, requirement: Requirement) -> Finding:
        options = [terms - self.general or terms for terms in _options(requirement)]
        pairings: list[Pairing] = []
        stances = {}
        subject = topic_terms(requirement.subject)
        for asked in filter(None, options):
            for fact in self.facts.with_terms(asked):
                share = len(asked & topic_terms(fact.text)) / len(asked)
                if share == 1 and _stand_together(asked, fact, self.general):
                    stances[fact] = fact.stance(asked)
                elif subject and subject == topic_terms(fact.statement.label):
                    pairings.append(Pairing(fact, False, 1))
                elif share >= 0.5:
                    pairings.append(Pairing(fact, False, share))
        if not stances:
            return _open(requirement, pairings)
        said = set(stances.values())
        quoted = _few({stance: fact for fact, stance in reversed(stances.items())}.values())
        if len(said) > 1 or said == {"hedges"}:
            reason = HEDGED.reason if "hedges" in said else "The document says both."
            return Finding(requirement, "unclear", reason, quoted)
        if (said == {"affirms"}) == requirement.forbids:
            reason = "The rule forbids it." if requirement.forbids else "The document says otherwise."
            return Finding(requirement, "not_met", reason, quoted)
        if requirement.forbids and not all(any(o <= topic_terms(f.text) for f in stances) for o in options):
            return Finding(requirement, "unclear", "Only some of what is forbidden is ruled out.", quoted)
        is_sweeping = requirement.forbids or re.match(r"(?:All|Every|Each)\b", requirement.text)
        if is_sweeping and all(fact.owner - self.general - topic_terms(requirement.text) for fact in stances):
            return Finding(requirement, "unclear", "The document says so of one part only.", quoted)
        return Finding(requirement, "met", "The document says so.", quoted)


def kinds_of(requirement: Requirement) -> list[str]:
    kinds = [group[0].kind for group in _amount_groups(requirement)]
    return list(dict.fromkeys(kinds + [code.family for code in requirement.values.codes]))


class Taken:
    """A value that surely answers one requirement is no lead for another that is worded differently."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        settled = [finding for finding in findings if finding.is_settled]
        self._values = {(fact, kind) for f in settled for fact in f.facts for kind in kinds_of(f.requirement)}

    def free_for(self, requirement: Requirement, facts: Sequence[Fact]) -> list[Fact]:
        kinds, words = kinds_of(requirement), topic_terms(requirement.text)
        return [f for f in facts if f.terms <= words or not any((f, kind) in self._values for kind in kinds)]


def with_leads(finding: Finding, leads: Sequence[Fact]) -> Finding:
    if not leads:
        return Finding(finding.requirement, "not_stated", is_settled=False)
    return Finding(finding.requirement, "unclear", _NEAREST, leads[:1], leads[:_MOST_LEADS], is_settled=False)


def _open(requirement: Requirement, pairings: Sequence[Pairing]) -> Finding:
    ranked = sorted(pairings, key=lambda pairing: (-pairing.share, pairing.strays))
    return with_leads(Finding(requirement, "not_stated"), list(dict.fromkeys(p.fact for p in ranked)))


def _few(facts: Iterable[Fact]) -> list[Fact]:
    return list({fact.statement: fact for fact in facts}.values())[:_MOST_QUOTED]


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
        if ("affirms" in named) == requirement.forbids:
            return Ruling(
                "not_met", "The rule forbids it." if requirement.forbids else "The document denies it."
            ), quoted
        return Ruling("met", "The document denies it.") if requirement.forbids else named["affirms"][
            0
        ], quoted
    found = [(ruling, fact) for ruling, fact in found if fact.stance() == "affirms"]
    if not found:
        return Ruling("not_stated", ""), []
    ruling = _best(ruling for ruling, _ in found)
    quoted = [fact for _, fact in found]
    if requirement.forbids or re.search(r"\bor (?:an? )?(?:equivalent|similar|comparable)", requirement.text):
        return Ruling(
            "unclear", "The document names another, and code can't tell whether that will do."
        ), quoted
    # A product can follow many standards, so naming one says little about another, unless it is listed as the one.
    is_listed = any(fact.statement.label for fact in quoted)
    if group[0].family in ("standard", "mark") and not is_listed and "same number" not in ruling.reason:
        return Ruling("unclear", "The document names others, but not this one."), quoted
    return ruling, quoted


def _options(requirement: Requirement) -> list[frozenset[str]]:
    """The terms of each alternative in "a degree in physics or mathematics"."""
    text = re.sub(r"\bfree (?:of|from)\b|-free\b", " ", requirement.text)
    if not re.search(r"\bor\b", text):
        return [topic_terms(text)]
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
    terms = [term for term in ordered_terms(fact.text) if term in asked or term not in general | {"free"}]
    nearby = [own for piece in re.split(", | and ", fact.text) if (own := topic_terms(piece)) & asked]
    if any((own - asked) & QUALIFIERS for own in nearby) or re.search(r"\b[Oo]nly\b", fact.clause):
        return False
    terms = [term for term, before in zip(terms, ["", *terms], strict=False) if term != before]
    return any(set(terms[start : start + len(asked)]) == asked for start in range(len(terms)))
