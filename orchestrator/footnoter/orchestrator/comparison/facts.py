"""What the checked document states, clause by clause, and whether it affirms, denies or only promises it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from footnoter.orchestrator.comparison.rows import NO_VALUE
from footnoter.orchestrator.comparison.statements import Statement
from footnoter.orchestrator.comparison.values import Values, values_in
from footnoter.orchestrator.comparison.vocabulary import PARTS, ordered_terms, topic_terms

Stance = Literal["affirms", "denies", "hedges"]

_BREAK = re.compile(r"; |,? \b(?:but|while|whereas|although|however)\b,? ")
_WEAK_BREAK = re.compile(r",? and |, (?![^()]*\))")
_NEW_SENTENCE = re.compile(
    r"(?:(?:the|it|we|its|our|they|each|all|an?) (?:\S+ ){0,3})?(?:is|are|has|have|contains)\b"
)
_HEDGE = re.compile(
    r"\b(?:option(?:al|ally|s)?|planned(?! (?:maintenance|downtime|outage))|plans? to"
    r"|pending|applied for|in progress|under (?:way|review|development)"
    r"|expected|expects?|intend\w*|aims?|targets?|targeted|goal|roadmap|future|upcoming|tb[cd]|to be (?:confirmed"
    r"|determined|tested)|(?:up)?on request|extra cost|surcharge|sold separately|might|could|would|should|estimated?"
    r"|may(?= (?:contain|be|include|vary|have|not))|will be (?:certified|tested|added|available)|working towards?"
    r"|previous(?:ly)?|formerly|expired|lapsed|withdrawn"
    r"|(?:is|was|been) suspended|revoked|discontinued|partial(?:ly)?|partly|if"
    r"|unless|except|excluding|some|most of|where possible|best efforts?|endeavours?|unknown|designed to meet"
    r"|next (?:year|quarter|release|version)|scheduled for|upgrad\w+|considering|seeking|studying"
    r"|will (?:obtain|get|seek|apply|add)|(?:must|yet to|needs? to) be (?:certified|tested|approved)|can be|unlike"
    r"|subject to|we recommend|add-ons?|coming soon|preparing for|pursuing|additional (?:fee|charge|cost)|only(?=\))"
    r"|(?:supplied|provided) by the (?:customer|buyer|user)|on the \w+ (?:plan|tier)|in (?:eco|quiet|silent) mode"
    r"|will (?:\w+ ){1,3}(?:from|in|by) 20\d\d|used to be"
    r"|instead of|rather than|(?:was|were|been) (?:removed|dropped|replaced)|not (?:been )?(?:tested|checked) for)\b"
    r"|\?$|^ ?(?:one|most|several|a few) (?!\w+ (?:warranty|guarantee))[a-z]+ (?:is|are|has|have)\b",
    re.IGNORECASE,
)
_NEGATOR = re.compile(
    r"\b(?:no(?!\.? ?\d| (?:more|less|fewer|later|longer) than)|not(?! only| exceed| (?:more|less) than)|never|none"
    r"|without|neither|nor|cannot|lacks?"
    r"|fail(?:s|ed)?(?! (?!to|the|its|an?\b)(?-i:[a-z]))|free (?:of|from)|absent|missing|unavailable|unsupported"
    r"|disabled|excluded|prohibited|false|n/a)\b|n['’]t\b|[✗✘]",
    re.IGNORECASE,
)
_BOUND_NEGATION = re.compile(r"\bnon-?(\w+)|(\w+)[- ]free\b(?! (?:of|from))", re.IGNORECASE)
_TURN = re.compile(r"\b(?:with|contains?|has|have|is|are|uses?|made|only|just|plus|than|in|to|from)\b", re.I)
_OWNER = re.compile(
    r"(?:Our|The|Its|Their|An?) ((?:[a-z-]+ ){1,3}?)(?:is|are|was|has|have|holds?|contains?|compl|conform|meets?)"
)
_OWNER_AFTER = re.compile(r" (?:on(?! signing| signature| order| booking)|for) (?:the |its |an? )?([a-z]+)")
_FOREIGN = re.compile(
    r"\b(?:il|della|di|che|con|una|der|und|für|mit|ist|les|des|est|pour|une|el|los|para|del|het|een|och|não)\b"
    r"|[^\W\d\x00-\u024f]{2,}"
)
_ENGLISH = re.compile(r"\b(?:the|and|of|is|to|with|for|in)\b", re.IGNORECASE)
_LANGUAGE_SAMPLE = 400
_SHORTEST_ENDING = 5
_LOOKED_AHEAD = 120


@dataclass(frozen=True, eq=False)
class Fact:
    statement: Statement
    # Its clause, and that with the clauses before it that a "no" or an "if" could reach it from.
    clause: str
    reach: str

    @property
    def text(self) -> str:
        return f"{self.statement.label}: {self.clause}" if self.statement.label else self.clause

    @cached_property
    def values(self) -> Values:
        return values_in(self.text, len(self.statement.label))

    @cached_property
    def terms(self) -> frozenset[str]:
        return topic_terms(self.values.rest)

    @cached_property
    def kinds(self) -> dict[str, tuple[int, int]]:
        """Where its first amount of each kind stands, and its first code of each family."""
        codes = [(code.family, (code.start, code.end)) for code in self.values.codes]
        amounts = [(amount.kind, (amount.start, amount.end)) for amount in self.values.amounts]
        return dict(reversed(codes + amounts))

    def naming_terms(self, kind: str = "") -> frozenset[str]:
        """Those that lead up to its value of that kind, and say what it is the value of."""
        rest, label = self.values.rest, len(self.statement.label)
        start, end = self.kinds.get(kind) or next(iter(self.values.spans), (len(rest), len(rest)))
        previous = max([label, *(last for _, last in self.values.spans if last <= start)])
        leading = topic_terms(rest[previous:start]) or topic_terms(rest[:start])
        # "5 years on the motor" names its subject last.
        owner = _OWNER_AFTER.match(rest, end)
        return leading | topic_terms(f"{rest[:label]} {owner[1] if owner else ''}") or self.terms

    @cached_property
    def owner(self) -> frozenset[str]:
        """What its sentence is about, as "paint" is in "the paint is lead-free"."""
        found = _OWNER.match(self.clause if self.terms & PARTS else self.reach)
        return topic_terms(found[1]) if found else frozenset()

    @cached_property
    def is_hedged(self) -> bool:
        statement = self.statement
        whole = statement.text if statement.columns is not None else f"{statement.label} {self.reach}"
        following = statement.body.partition(self.clause)[2]
        # "ISO 9001 (pending)" and "ISO 9001, planned for May" hedge what came before.
        trailing = _HEDGE.match(following.lstrip(",; ")) or re.match(
            r",? (?:but|although|however)", following
        )
        is_bare = statement.body in (NO_VALUE, statement.heading) or statement.body.endswith(":")
        above = _is_doubtful(statement.lead_in) or any(p.match(statement.heading) for p in (_HEDGE, _NEGATOR))
        return bool(_HEDGE.search(whole) or trailing or is_bare or above)

    def stance(self, about: frozenset[str] = frozenset()) -> Stance:
        """Towards those terms, or towards its values if none are given."""
        if self.is_hedged:
            return "hedges"
        text = f"{self.statement.label}: {self.reach}"
        bound = any(topic_terms(m[1] or m[2]) & about for m in _BOUND_NEGATION.finditer(text))
        negators = list(_NEGATOR.finditer(text))
        if not negators:
            return "denies" if bound else "affirms"
        if bound or len(negators) > 1:
            return "hedges"
        before, after = text[: negators[0].start()], text[negators[0].end() :]
        if not about:
            in_clause = negators[0].start() >= len(text) - len(self.clause)
            return "denies" if in_clause else "hedges"
        following = ordered_terms(after)
        if not about.isdisjoint(following):
            # "No nuts, with palm oil" denies the nuts alone.
            between = re.split(r",| and | or ", after)
            first = next(i for i, piece in enumerate([*between, after]) if topic_terms(piece) & about)
            turns = any(_TURN.search(piece) for piece in between[1 : first + 1])
            is_direct = first > 0 or following[0] in about
            return "denies" if is_direct and not turns else "hedges"
        return "denies" if not following and topic_terms(before) & about else "hedges"


class Facts:
    """One document's statements, indexed by their words and by the kinds of their values."""

    def __init__(self) -> None:
        self.all: list[Fact] = []
        self.decimal_commas = False
        self._index: dict[str, list[Fact]] = defaultdict(list)

    def add(self, statement: Statement) -> None:
        self.decimal_commas = self.decimal_commas or bool(re.search(r"\d,\d\d?(?![\d,])", statement.body))
        for fact in _facts_of(statement):
            self.all.append(fact)
            for key in {*topic_terms(fact.text), *(f"={kind}" for kind in fact.kinds)}:
                self._index[key].append(fact)

    def with_terms(self, terms: Iterable[str]) -> list[Fact]:
        return list(dict.fromkeys(fact for term in sorted(terms) for fact in self._index.get(term, ())))

    def with_compounds(self, terms: Iterable[str]) -> list[Fact]:
        """Those with a longer word that ends in one of the terms, as "methylparaben" does."""
        endings = tuple(term for term in terms if len(term) >= _SHORTEST_ENDING)
        return self.with_terms(key for key in self._index if key.endswith(endings) and key not in endings)

    def with_kind(self, kind: str) -> list[Fact]:
        """`kind` is an amount's kind or a code's family."""
        return self._index.get(f"={kind}", [])

    @cached_property
    def is_english(self) -> bool:
        sample = " ".join(fact.text for fact in self.all[:_LANGUAGE_SAMPLE])
        return len(_FOREIGN.findall(sample)) <= max(1, len(_ENGLISH.findall(sample)))


def _facts_of(statement: Statement) -> Iterator[Fact]:
    for part in _BREAK.split(statement.body):
        spans = values_in(part).spans if _WEAK_BREAK.search(part) else []
        start = reach = 0
        for joint in _WEAK_BREAK.finditer(part):
            if any(first < joint.end() and joint.start() < last for first, last in spans):
                continue
            is_new = bool(_NEW_SENTENCE.match(part, joint.end()))
            both_valued = any(start <= s < joint.start() for s, _ in spans) and spans[-1][0] >= joint.end()
            # In "in English, French and German", the later values have no clause of their own.
            ahead = part[joint.end() : joint.end() + _LOOKED_AHEAD]
            both_valued = both_valued and bool(topic_terms(values_in(ahead).rest))
            if is_new or both_valued or (statement.label and joint[0] == ", "):
                # What ends a list, as in "A and B are planned", holds for all of it.
                end = len(part) if not (is_new or statement.label) and _is_doubtful(part) else joint.start()
                yield Fact(statement, part[start : joint.start()], part[reach:end])
                start = joint.end()
                reach = start if is_new else reach
        if part[start:].strip():
            yield Fact(statement, part[start:], part[reach:])


def _is_doubtful(text: str) -> bool:
    return bool(_HEDGE.search(text) or _NEGATOR.search(text))
