"""Works out which documents are to be checked, and which hold the rules."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass

from footnoter.core.documents import Document
from footnoter.core.results import PlannedDocument
from footnoter.core.words import DOCUMENT_WORDS, subject_terms, terms, words
from footnoter.orchestrator.comparison.rules import find_requirements, listed_values
from footnoter.orchestrator.comparison.statements import StatementReader
from footnoter.orchestrator.comparison.vocabulary import topic_terms
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning import cues
from footnoter.orchestrator.planning.hints import planned
from footnoter.orchestrator.planning.markets import before_market, markets_in, without_market
from footnoter.orchestrator.planning.matching import NameIndex

_RULE_WORDS = terms(
    "rules regulations requirements standard policy code tender rfp rfq directive law act guidelines criteria "
    "checklist limits ordinance advert posting"
)
_WAYS_OF_ASKING = (
    cues.ASKING_TERMS
    | _RULE_WORDS
    | terms(
        "alter modify modifications necessary check verify assess audit review evaluate validate fulfil adhere violate "
        "breach ready suitable acceptable eligible qualify allowed pass follow respect match fail line fall short fix "
        "missing gap analysis table matrix unmet met list exactly anything everything currently already actually "
        "design non take measure stack gaps " + " ".join(DOCUMENT_WORDS)
    )
)
_MOST_WEIGHED = 8
_PASSAGES_SAMPLED = 60
_HITS = 12
_OBJECT_WORDS = 4
# The share of a document's statements that are requirements, and what a name such as "rules" adds to that.
_RULE_LIKE = 0.4
_NAMED_LIKE_RULES = 0.3
_CLEAR_LEAD = 0.25
# The share of found rules that must speak of something in the subject.
_RELATED = 0.2


@dataclass(frozen=True)
class Question:
    text: str
    # Its plain words up to the end of "does A meet", and from there on.
    before: str
    after: str
    # Whether the wording alone makes it a check.
    is_certain: bool
    market: str
    # A rule that is known by its initials or number, such as GDPR.
    named_rule: str

    @property
    def authority(self) -> str:
        return self.market or self.named_rule

    @property
    def is_about_own_aims(self) -> bool:
        """As "does it meet its targets?" is, which no other document can answer."""
        return bool(re.match(r"(?:with |to )?(?:its|their) |(?:my|our|your) needs", self.after))


@dataclass(frozen=True)
class Roles:
    subjects: list[PlannedDocument]
    rules: list[PlannedDocument]
    warnings: list[str]


@dataclass(frozen=True)
class _Sample:
    item: PlannedDocument
    strictness: float
    # Whether anything in it could be checked, and the words of each requirement.
    can_rule: bool
    topics: list[frozenset[str]]
    terms: frozenset[str]
    heading: str


async def assign_roles(question: Question, job: Job, names: NameIndex) -> Roles | None:
    return await _Casting(question, job, names).roles()


class _Casting:
    def __init__(self, question: Question, job: Job, names: NameIndex) -> None:
        self._question = question
        self._job = job
        self._names = names
        self._samples: dict[str, _Sample] = {}

    async def roles(self) -> Roles | None:
        question, job = self._question, self._job
        first, second = await self._named(question.before), await self._named(question.after)
        if question.market:
            # "For Japan" names a market, not the file about a Japanese product.
            others = await self._named(without_market(question.after, question.market))
            means_rules = bool(terms(question.after) & _RULE_WORDS)
            second = [s for s in second if s in others or (means_rules and s.strictness >= _RULE_LIKE)]
        ticked = await self._sampled(planned(document, "ticked") for document in job.ticked)
        if ticked:
            # Loose matches outside the ticked files are chance.
            first, second = (
                [s for s in side if s in ticked or "named" in s.item.reason] for side in (first, second)
            )
        subjects, rules = self._split(first, second)
        are_rules_named = bool(rules)
        if not rules:
            others = [s for s in ticked if s not in subjects]
            if subjects and len(others) == 1 and question.is_certain and not question.market:
                rules = [s for s in others if s.can_rule]
            else:
                rules = _strictest(others, needs_a_rest=not subjects)
        is_named = bool(subjects)
        subjects = subjects or [s for s in ticked if s not in rules] or await self._earlier(rules)
        if not subjects and (rules or question.market or question.is_certain):
            subjects = await self._likely_subject(rules)
        if not subjects or not (is_named or self._is_about(subjects + rules)):
            return None
        if not (question.is_certain or question.market or self._are_plainly_rules(rules, subjects)):
            return None
        if not are_rules_named and self._asks_about_something_else(rules):
            return None
        if not (question.is_certain or rules) and sum(map(_is_rulebook, subjects)) > 1:
            # Two markets' rules are compared as equals.
            return None
        warnings = []
        if not rules and (rules := await self._found_rules(subjects)):
            scope = (
                topic_terms(without_market(" ".join(words(rules[0].heading)), question.market))
                - _WAYS_OF_ASKING
            )
            if not any(scope & subject.terms for subject in subjects):
                warnings.append(f"{rules[0].item.filename} was taken as the rules. Check that they apply.")
        if len(job.ticked) > _MOST_WEIGHED and not is_named:
            warnings.append(f"Only the first {_MOST_WEIGHED} ticked documents were compared.")
        return Roles([s.item for s in subjects], [s.item for s in rules], warnings)

    def _is_about(self, samples: list[_Sample]) -> bool:
        """ "Is it legal to jaywalk in Australia?" is not about the ticked kettle."""
        question = self._question
        if re.match(r"\w+ an? ", question.before):
            return False
        opening = before_market(f"{question.before} {question.after}", question.market) or question.before
        asked = topic_terms(opening) - terms(question.named_rule)
        unknown = asked - topic_terms(" ".join(_WAYS_OF_ASKING)) - _WAYS_OF_ASKING
        unknown -= frozenset().union(*(sample.terms for sample in samples))
        return len(unknown) <= (question.is_certain and bool(self._job.ticked))

    def _asks_about_something_else(self, rules: list[_Sample]) -> bool:
        """ "Can I use it in the rain?" and "did it meet the target?" are no checks, whatever is ticked."""
        question = self._question
        is_everyday = re.search(r"\b(?:meets?|met|satisf\w+|fulfil\w*|short|breach\w*)$", question.before)
        if question.named_rule or terms(question.after) & _RULE_WORDS:
            return False
        if not is_everyday and (question.is_certain or question.market):
            return False
        following = without_market(" ".join(question.after.split()[:_OBJECT_WORDS]), question.market)
        unknown = topic_terms(following) - topic_terms(" ".join(_WAYS_OF_ASKING)) - _WAYS_OF_ASKING
        if question.is_certain and not (rules or question.market):
            # The library is searched for rules that hold these words.
            return False
        return bool(unknown.difference(*(sample.terms for sample in rules if question.is_certain)))

    def _are_plainly_rules(self, rules: list[_Sample], subjects: list[_Sample]) -> bool:
        """Two contracts, or two years of one policy, are compared as equals."""
        called_so = [bool(terms(sample.heading) & _RULE_WORDS) for sample in rules + subjects]
        asked_so = bool(terms(self._question.after) & _RULE_WORDS) or self._question.before.endswith("change")
        return bool(rules) and (asked_so or all(called_so[: len(rules)])) and not any(called_so[len(rules) :])

    def _split(self, first: list[_Sample], second: list[_Sample]) -> tuple[list[_Sample], list[_Sample]]:
        """The wording says which is which, unless the documents plainly say otherwise."""
        both = [s for s in first if s in second]
        first = [s for s in first if s not in both or s.strictness < _RULE_LIKE]
        second = [s for s in second if s not in first]
        if (
            first
            and second
            and self._question.is_certain
            and not re.search(r"\b(?:met|satisfied)$", self._question.before)
        ):
            rules = _strictest(second) or [s for s in second if s.can_rule]
            if rules and max(s.strictness for s in rules) + _CLEAR_LEAD > min(s.strictness for s in first):
                return first, rules
        named = first + second
        rules = _strictest(named, needs_a_rest=len(named) > 1)
        if len(named) == 1 and first and (self._question.market or self._question.is_certain):
            # A contract is full of "shall", and is still what "does the contract comply" asks about.
            rules = [s for s in rules if terms(s.heading) & _RULE_WORDS and not self._question.after]
        return [s for s in named if s not in rules], rules

    async def _named(self, text: str) -> list[_Sample]:
        matches = self._names.match(text)
        # The words have lost their dots, so "offer.pdf" is looked for in the question as it was typed.
        spelt = [m for m in self._names.match(self._question.text) if m.reason.startswith("named")]
        spelt = [m for m in spelt if " ".join(words(m.document.filename.rpartition(".")[0])) in text]
        matches = spelt or [match for match in matches if match.certain] or matches
        return await self._sampled(planned(match.document, match.reason) for match in matches)

    async def _earlier(self, rules: list[_Sample]) -> list[_Sample]:
        plans = [
            turn.result.plan for turn in self._job.history if turn.result.plan and turn.result.plan.documents
        ]
        used = [item.id for plan in plans[-1:] for item in plan.documents if item.role != "rules"]
        documents = [self._job.documents[id] for id in used if id in self._job.documents]
        samples = await self._sampled(planned(d, "used earlier in the conversation") for d in documents)
        return [sample for sample in samples if sample not in rules]

    async def _likely_subject(self, rules: list[_Sample]) -> list[_Sample]:
        """The one document that the question, or the rules, can be about."""
        before = self._question.before
        points = cues.points_at_documents(before) or re.search(r"\b(?:it|this|we|our|my|chang\w+)\b", before)
        asked = subject_terms(before) - _WAYS_OF_ASKING - terms(self._question.authority)
        if not (rules or points or asked):
            return []
        rules = rules or await self._rules_by_name()
        query = " ".join([before, *(sample.heading for sample in rules)])
        found = [s for s in await self._searched(query, "it is what the question is about") if s not in rules]
        found = [s for s in found if not _is_rulebook(s)]
        if not rules:
            about = [sample for sample in found if asked and asked <= terms(sample.heading)]
            return about[:1] or (found if len(found) == 1 and points and not asked else [])
        wanted = asked | {term for sample in rules for term in topic_terms(sample.heading)}
        ranked = sorted(found, key=lambda s: (-len(wanted & terms(s.heading)), -_relatedness(rules[0], [s])))
        return [sample for sample in ranked[:1] if _relatedness(rules[0], [sample]) >= _RELATED]

    async def _rules_by_name(self) -> list[_Sample]:
        market = self._question.market
        titled = [d for d in self._job.documents.values() if market and market in markets_in(_heading(d))]
        samples = await self._sampled(
            planned(document, f"it holds rules for {market}") for document in titled
        )
        return [sample for sample in samples if sample.strictness >= _RULE_LIKE]

    async def _found_rules(self, subjects: list[_Sample]) -> list[_Sample]:
        question = self._question
        asked = subject_terms(f"{question.after} {question.named_rule}") - cues.ASKING_TERMS - _RULE_WORDS
        if not (question.market or question.is_certain) or question.is_about_own_aims:
            return []
        found = await self._rules_by_name()
        for sample in await self._searched(f"{question.after} rules must", "it holds the rules asked about"):
            if question.market:
                fits = question.market in markets_in(sample.heading)
            else:
                fits = topic_terms(" ".join(asked)) <= sample.terms and bool(
                    asked or terms(sample.heading) & _RULE_WORDS
                )
            if fits and sample.strictness >= _RULE_LIKE:
                found.append(sample)
        related = [s for s in found if s not in subjects and _relatedness(s, subjects) >= _RELATED]
        return sorted(related, key=lambda sample: -_relatedness(sample, subjects))[:1]

    async def _searched(self, query: str, reason: str) -> list[_Sample]:
        documents = self._job.documents
        ids = list(documents)
        if len(ids) > _MOST_WEIGHED:
            ids = list(
                dict.fromkeys(hit.document_id for hit in await self._job.library.search(query, None, _HITS))
            )
        return await self._sampled(planned(documents[id], reason) for id in ids if id in documents)

    async def _sampled(self, items: Iterable[PlannedDocument]) -> list[_Sample]:
        usable = [item for item in items if self._job.documents[item.id].status in ("searchable", "ready")]
        for item in usable[:_MOST_WEIGHED]:
            if item.id not in self._samples:
                self._samples[item.id] = await self._sample(item)
        return [self._samples[item.id] for item in usable[:_MOST_WEIGHED]]

    async def _sample(self, item: PlannedDocument) -> _Sample:
        passages = await self._job.library.passages(item.id)
        document = self._job.documents[item.id]
        first_line = passages[0].text.partition("\n")[0][:100] if passages else ""
        heading = f"{_heading(document)} {first_line}"

        def weigh() -> _Sample:
            reader = StatementReader()
            spread = passages[:: len(passages) // _PASSAGES_SAMPLED + 1]
            statements = [statement for passage in spread for statement in reader.read(passage)]
            requirements = find_requirements(statements)
            share = len({requirement.source for requirement in requirements}) / max(1, len(statements))
            is_unread = not statements and bool(document.pending_pages or document.unreadable_pages)
            named = bool((requirements or is_unread) and terms(heading) & _RULE_WORDS)
            return _Sample(
                item,
                1.0 if named and is_unread else share + _NAMED_LIKE_RULES * named,
                bool(requirements or is_unread or listed_values(statements)),
                [topic_terms(requirement.values.rest) for requirement in requirements],
                topic_terms(" ".join([heading, *(passage.text for passage in spread)])),
                heading,
            )

        return await asyncio.to_thread(weigh)


def _heading(document: Document) -> str:
    return f"{document.filename} {document.title}"


def _is_rulebook(sample: _Sample) -> bool:
    return sample.strictness >= _RULE_LIKE and bool(terms(sample.heading) & _RULE_WORDS)


def _strictest(samples: list[_Sample], needs_a_rest: bool = False) -> list[_Sample]:
    """Those that read like rules. With `needs_a_rest`, not all of them, since something is to be checked."""
    strict = [sample for sample in samples if sample.strictness >= _RULE_LIKE]
    if needs_a_rest and len(strict) == len(samples) > 1:
        weakest = min(sample.strictness for sample in samples)
        return [sample for sample in strict if sample.strictness >= weakest + _CLEAR_LEAD]
    return strict


def _relatedness(rules: _Sample, subjects: list[_Sample]) -> float:
    known = frozenset().union(*(subject.terms for subject in subjects))
    return sum(len(topic & known) * 2 >= len(topic) > 0 for topic in rules.topics) / max(1, len(rules.topics))
