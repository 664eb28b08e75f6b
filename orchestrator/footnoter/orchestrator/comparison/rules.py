"""Finds the requirements in a document: in its sentences, lists and tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from footnoter.orchestrator.comparison.rows import NO_VALUE
from footnoter.orchestrator.comparison.statements import Statement
from footnoter.orchestrator.comparison.values import Values, values_in
from footnoter.orchestrator.comparison.vocabulary import topic_terms

_MODAL = re.compile(
    r"\b(?:must|shall|should|may (?:not|only)|cannot|can't|mustn't|(?:has|have|needs?|ought) to|(?:is|are) to be"
    r"|(?:is|are) (?:strictly )?(?:required|mandatory|compulsory|essential|prohibited|forbidden|banned|expected to"
    r"|limited to|capped at|not (?:permitted|allowed|accept\w+|to))|(?:will|would) (?:need|not be accepted)"
    r"|(?<=we )(?<!what we )(?:require|need|expect(?! (?:about |around |some )?\d))|requires)\b"
    r"|^(?:Do not|Never|Provide|Submit|Include|Ensure|Use|Keep)\b(?! of\b)",
    re.IGNORECASE,
)
_NO_X_MAY = re.compile(r"^(?:No|Only)\b.{1,80}?\b(may|can)\b")
_NO_DUTY = re.compile(
    r"\bshall (?:mean|be (?:deemed|construed|known|cited|interpreted)|come into|apply to)\b|\bmeans\b"
    r"|\b(?:not|n't) (?:have|need) to\b|\bnot (?:required|mandatory)\b|[\"“](?:must|shall)[\"”]|\?$"
    r"|\b(?:terms|rules|requirements|conditions|criteria) (?:below|that follow)\.$"
    r"|\b(?:limits|values|requirements) (?:(?:given|listed|shown|set out) )?in (?:the )?Table\b",
    re.IGNORECASE,
)
_DEMANDING = re.compile(
    r"\b(?:requirements?|required|criteria|mandatory|must|essential|qualifications|limits?|checklist|eligibility"
    r"|conditions|minimum|maximum|we need)\b",
    re.IGNORECASE,
)
_OPTIONAL = re.compile(r"\b(?:should|recommended|desirable|preferred|optional|nice to have)\b", re.IGNORECASE)
_BANNING = re.compile(
    r"\b(?:not|no|never|prohibited|forbidden|banned|cannot|without|free (?:of|from))\b|n't|-free", re.I
)
_OPENING_CONDITION = re.compile(
    r"(?:If|Where|When|Whenever|Unless|For|In case|In the (?:case|event))\b.{3,200}?, "
)
_CONDITION = re.compile(r",? \(?\b(?:if|unless|except|where|provided that|only when)\b.*", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:one|any|either) of\b|\beither\b", re.IGNORECASE)
_VERB = (
    "be|have|provide|include|weigh|carry|bear|hold|contain|support|offer|come|comply|meet|use|keep|deliver|last|show"
    "|operate|withstand|cost|measure|supply|maintain|not"
)
_JOINT = re.compile(r",? and |; (?:and )?|,? but |, ")
_LIGHT_OPENING = re.compile(
    r"(?:(?:must|shall|should|may|not|also|be|is|are|able|to|have|has|needs?|carry|bear|hold|provide|include|contain"
    r"|comply|conform|with|come|offer|use|required|an?|the|its|your|all|any|each|every|no|of|for|in|at|we|require)\b\s*)*",
    re.IGNORECASE,
)
_LIGHT_ENDING = re.compile(
    r"(?:[\s,.:;(]|\b(?:of|for|in|at|to|from|by|with|and|or|not?|be|is|an?|the|than)\b)*$"
)
_MOST_NAME_WORDS = 7


@dataclass(frozen=True, eq=False)
class Requirement:
    # What it is asked of, such as "The rated power" or a row's label. May be empty.
    subject: str
    # What is asked, such as "must not exceed 2.4 kW".
    demand: str
    # None when the model named it.
    source: Statement | None = None
    is_labelled: bool = False
    # The words that say when it applies, if it doesn't always.
    condition: str = ""
    is_advice: bool = False

    @property
    def text(self) -> str:
        return f"{self.subject}{':' * self.is_labelled} {self.demand}".strip()

    @cached_property
    def values(self) -> Values:
        return values_in(self.text, len(self.subject) if self.is_labelled else 0)

    @cached_property
    def setting(self) -> frozenset[str]:
        """The terms of its condition and its heading, which a statement may have but need not."""
        return topic_terms(f"{self.condition} {self.source.heading if self.source else ''}")

    @cached_property
    def forbids(self) -> bool:
        return not self.values.amounts and bool(_BANNING.search(self.text))

    @property
    def is_doubly_negative(self) -> bool:
        """As "must not be sold without a fuse" is."""
        return len(_BANNING.findall(self.text)) > 1

    @property
    def wanted(self) -> str:
        """The required value, in the rule's own words."""
        if (
            re.match(r"(?:No|Only)\b", self.subject)
            or re.match(r"(?:is|are)\b", self.demand)
            or self.has_own_figure
        ):
            wanted = self.text
        else:
            wanted = re.sub(r"^(?:must|shall) be (?=\S)", "", self.demand)
        return f"{wanted} ({self.condition})" if self.condition else wanted

    @property
    def has_own_figure(self) -> bool:
        return any(start < len(self.subject) for start, _ in self.values.spans) and not self.is_labelled

    def name(self, general: frozenset[str]) -> str:
        """A few words for the table. `general` holds the terms for the thing as a whole, which name nothing."""
        rest, cut = self.values.rest, len(self.subject)
        pieces = [
            self.subject if self.is_labelled else rest[:cut],
            *re.split(r"\s{2,}", rest[cut:].strip(": ")),
        ]
        names = [_LIGHT_ENDING.sub("", _without_opening(piece)) for piece in pieces]
        codes = [self.text[code.start : code.end] for code in self.values.codes]
        telling = [name for name in names if topic_terms(name) - general]
        name = (
            self.subject
            if self.is_labelled
            else next(filter(None, [*telling, *names[1:], *codes]), self.text)
        )
        if (
            any(code.family == "ip" for code in self.values.codes)
            and not self.is_labelled
            and name not in codes
        ):
            name += " (IP rating)"
        kept = name.split()
        name = " ".join(kept[:_MOST_NAME_WORDS]) + "…" * (len(kept) > _MOST_NAME_WORDS)
        return name if name[1:2].isupper() else name[:1].upper() + name[1:]


def _without_opening(text: str) -> str:
    return _LIGHT_OPENING.sub("", text.strip(), count=1)


def find_requirements(statements: Sequence[Statement]) -> list[Requirement]:
    found: dict[str, Requirement] = {}
    for statement in statements:
        for requirement in _read(statement):
            found.setdefault(f"{requirement.text} {requirement.condition} {statement.heading}", requirement)
    return list(found.values())


def listed_values(statements: Sequence[Statement]) -> list[Requirement]:
    """For a document that is used as the rules, though it only lists values."""
    listed = [Requirement(s.label, s.body, s, is_labelled=True) for s in statements if s.label]
    return [item for item in listed if item.values.codes or any(a.unit for a in item.values.amounts)]


def _read(statement: Statement) -> Iterator[Requirement]:
    body = re.sub(r"(?:[.;,]|[;,] (?:and|or))$", "", statement.body)
    if body in ("", NO_VALUE, statement.heading) or body.endswith(":") or _NO_DUTY.search(statement.body):
        return
    if _modal_in(body):
        yield from _from_sentence(body, statement, statement.label)
        return
    if _modal_in(statement.label) and re.match(r"(?:The following|These) (?:\w+ )?are\b", statement.label):
        for item in filter(None, re.split(r",? and |[,;] ", body) if not values_in(body).amounts else [body]):
            yield from _from_item(item, statement, statement.label)
        return
    if _modal_in(statement.label):
        yield from _from_sentence(f"{statement.label} {body}", statement)
        return
    opening = statement.lead_in
    if _modal_in(opening) and not statement.label:
        yield from _from_item(body, statement, opening)
        return
    setting = f"{opening} {statement.heading} {statement.columns or ''}"
    requirement = Requirement(
        statement.label,
        body,
        statement,
        bool(statement.label),
        is_advice=bool(_OPTIONAL.search(f"{setting} {body}")),
    )
    values = requirement.values
    limited = any(a.shape in ("least", "most") for a in values.amounts) or any(
        c.or_better for c in values.codes
    )
    is_listed = (
        statement.is_item or statement.columns is not None or bool(opening or (statement.label and values))
    )
    is_demanded = bool(_DEMANDING.search(setting) or _modal_in(opening))
    says_so = re.match(r"(?:required|mandatory|prohibited|not (?:permitted|allowed))\b", body, re.IGNORECASE)
    names_a_limit = re.search(r"\b(?:m(?:ax|in)imum|limit|at (?:least|most)|no (?:more|less))\b", body, re.I)
    is_ranged = statement.label and any(a.unit and a.shape in ("range", "tolerance") for a in values.amounts)
    if (is_listed and is_demanded) or says_so or is_ranged or (limited and (is_listed or names_a_limit)):
        yield requirement


def _modal_in(text: str) -> int | None:
    """One past where the verb of obligation starts, so that the result is true whenever there is one."""
    if found := _MODAL.search(text):
        return found.start() + 1
    return found.start(1) + 1 if (found := _NO_X_MAY.search(text)) else None


def _from_item(item: str, statement: Statement, opening: str) -> Iterator[Requirement]:
    """An item finishes the sentence that opens its list."""
    is_choice = bool(_CHOICE.search(opening))
    opening = re.sub(
        r"\b(?:(?:at least )?(?:one|any|all|each) of )?(?:[Tt]he following|[Tt]hese)"
        r"(?: (?!(?:is|are|must|shall)\b)\w+)?",
        "",
        opening,
    )
    opening = re.sub(r"\b(?:meet|satisfy|also)\b", "", opening)
    if re.search(r"\b(?:must|shall)\s*$", opening) and item[0].isupper() and not is_choice:
        # "It must meet the following" says no more than that the items are requirements.
        yield Requirement("", item, statement)
        return
    sentence = " ".join(f"{opening} {item}".split())
    if re.match(r"(?:is|are)\b", opening.strip()):
        sentence = f"{item} {opening.strip()}"
    yield from _from_sentence(sentence, statement, condition="one of several options" if is_choice else "")


def _from_sentence(
    text: str, source: Statement, label: str = "", condition: str = ""
) -> Iterator[Requirement]:
    if (opening := _OPENING_CONDITION.match(text)) and _modal_in(text[opening.end() :]):
        condition, text = opening[0][0].lower() + opening[0][1:-2], text[opening.end() :]
    if closing := _CONDITION.search(text, _modal_in(text) or 0):
        condition, text = f"{condition} {closing[0].strip(', ()')}".strip(), text[: closing.start()]
    subject = verb = ""
    for clause in _clauses(text):
        if position := _modal_in(clause):
            subject, demand = clause[: position - 1].strip() or subject, clause[position - 1 :]
            verb = " ".join(demand.split()[: 2 if re.match(r"\w+ (?:not|to)\b", demand) else 1])
        elif re.match(r"(?:the|its) ", clause) and (spans := values_in(clause).spans):
            # "... and the width at least 2 m" has a subject of its own, and borrows the verb.
            subject, demand = clause[: spans[0][0]].strip(), f"{verb} be {clause[spans[0][0] :]}"
        else:
            demand = f"{verb} {clause}"
        # "Toys heavier than 4.5 kg shall ..." applies to some toys only.
        own = values_in(subject).amounts if not re.match(r"(?:is|are)\b", demand) else []
        narrowed = subject if own and not re.match("At least|No more", subject) else ""
        asked_of = subject[: own[0].start].strip() if narrowed else subject
        if label and not topic_terms(label) <= topic_terms(clause):
            asked_of = f"{label}: {asked_of}" if topic_terms(asked_of) else label
        is_advice = bool(_OPTIONAL.match(demand))
        yield Requirement(asked_of, demand, source, condition=condition or narrowed, is_advice=is_advice)


def _clauses(text: str) -> Iterator[str]:
    """Splits "must do this and be that", so that each demand has a verdict of its own."""
    values = values_in(text)
    figures = [(amount.start, amount.end) for amount in values.amounts]
    start = 0
    for joint in _JOINT.finditer(text, _modal_in(text) or 0):
        if any(first < joint.end() and joint.start() < last for first, last in values.spans):
            continue
        following = _JOINT.split(text[joint.end() :], maxsplit=1)[0]
        has_before = any(start <= first < joint.start() for first, _ in figures)
        has_after = any(joint.end() <= first < joint.end() + len(following) for first, _ in figures)
        is_new = _modal_in(following) or re.match(rf"(?:{_VERB})\b", following)
        if is_new or (has_before and has_after and topic_terms(values_in(following).rest)):
            yield text[start : joint.start()]
            start = joint.end()
    yield text[start:]
