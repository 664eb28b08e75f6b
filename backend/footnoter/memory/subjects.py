"""What a fact settles, so that a newer one can replace it and a tool can use its value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from footnoter.core.memory import HOME, NAME, ORIGIN
from footnoter.memory.own_words import plain
from footnoter.memory.peoples import PEOPLES
from footnoter.memory.topics import DIETS, OTHERS, STYLE, keys_of

_NEGATION = re.compile(r"\b(?:not|never|no longer|cannot|stopped|quit)\b|n't\b|\bdont\b", re.IGNORECASE)
_ADVERBS = (
    r"(?:(?:now|usually|always|normally|mostly|only|also|still|just|currently|actually|generally|often"
    r"|recently|typically|really|not|never|no longer|don't|do not|prefer to|like to|tend to) )*"
)
_I = rf"(?:(?:i|we)(?:'ve| have)? )?{_ADVERBS}"
_I_AM = rf"(?:i'?m|i am|am|we're|we are|as|i(?:'ve| have) been) {_ADVERBS}"
_IS = rf"(?: is| are|'s|:) {_ADVERBS}"
_JOBS = (
    r"\w*(?:ician|ologist|iatrist|therapist|scientist)|dentist|pharmacist|journalist|economist|chemist|physicist"
    r"|receptionist|specialist|artist|stylist|florist|engineer|developer|programmer|teacher|nurse|doctor|lawyer"
    r"|analyst|manager|designer|student"
    r"|accountant|architect|consultant|chef|pilot|writer|researcher|professor|surgeon|plumber|carpenter|driver"
    r"|farmer|vet|librarian|translator|officer|director|editor|photographer|baker|mechanic|midwife|paramedic"
)
_PASTIME = r"(?:keen|avid|amateur|hobby|aspiring|former|nervous|good|bad|terrible|slow|careful)\b"
_PLACE = r"(?:an? [\w -]{1,30}? in )?((?!(?:an?|my|our|time|home|work|fear|hope)\b|the (?-i:[a-z])).+)"
_BARE_NAME = rf"{_I_AM}((?-i:[A-ZÀ-Ý])[\w'-]+(?: (?-i:[A-ZÀ-Ý])[\w'-]+){{0,2}})(?:$|,| from )"
_SINGLE_VALUED = [
    (subject, re.compile(pattern, re.IGNORECASE))
    for subject, pattern in (
        ("diet", rf"{_I_AM}(?:an? )?(?:strict )?((?:{DIETS})\b)"),
        (
            "diet",
            rf"{_I}(?:eat|(?:started|stopped) eating|went|became|gone|become) (?:a )?(meat|everything|{DIETS})\b",
        ),
        (
            NAME,
            rf"(?:my (?:full |first |real )?name{_IS}|(?:\w+ ){{0,2}}call me |i go by |{_I_AM}called )(.+)",
        ),
        (ORIGIN, rf"(?:{_I}(?:fly|depart|fly out)|{_I_AM}flying) {_ADVERBS}(?:from|out of) {_PLACE}"),
        (
            ORIGIN,
            rf"(?:my|our) (?:(?:home|usual|local|nearest|preferred|departure|new) )*(?:airport"
            rf"|departure city){_IS}(.+)",
        ),
        (ORIGIN, r"(.+) is (?:my|our) (?:\w+ )?airport"),
        (
            HOME,
            rf"(?:{_I}(?:live in|reside in|(?:moved|relocated) to)|{_I_AM}(?:based|living|located) in) {_PLACE}",
        ),
        (HOME, rf"my (?:home|city|home city){_IS}(?:in |(?=(?-i:[A-Z]))|(?<=city is )){_PLACE}"),
        ("job", rf"(?:{_I}work as |my (?:job|profession|occupation|role|job title){_IS})(.+)"),
        ("job", rf"{_I_AM}an? (?!{_PASTIME})((?:[\w-]+ ){{0,2}}(?:{_JOBS}))\b"),
        ("employer", rf"(?:{_I}work (?:at|for) (?!night|home|\d)|my employer{_IS})(.+)"),
        ("age", rf"(?:{_I_AM}|{_I}turned |my age{_IS})(\d{{1,3}})(?: years? old| now)?$"),
        ("car", rf"{_I}drive an? (.+)"),
        (
            "hometown",
            rf"{_I_AM}((?:(?:north|south|east|west|half|{PEOPLES})[ -])?(?:{PEOPLES}))(?:$|,| from )",
        ),
        (NAME, _BARE_NAME),
    )
]
_ATTRIBUTE = re.compile(
    rf"(?:my|our|the) (.{{1,60}}?)(?: is| are|:| (?:has )?changed to) {_ADVERBS}(.+)", re.I
)
_VALUE_END = re.compile(
    r"[,(]| (?:now|these days|nowadays|any ?more|instead|usually|mostly|again|and|but|with|when|for|since|because"
    r"|last|this|every|most|not|to|in \d+|from now)\b",
    re.IGNORECASE,
)
_STYLE = re.compile(
    r"\b(?:answers?|repl(?:y|ies)|respon(?:d|ses?)|metric|imperial|celsius|fahrenheit|bullet points)\b",
    re.IGNORECASE,
)
_BESIDE_THE_POINT = keys_of(
    "now new current currently actually really longer anymore never always usually also still cannot stopped "
    "quit dont days enjoy love hate dislike stand got"
)
_HAS_ONE_VALUE = re.compile(rf"^(?:{HOME}|{ORIGIN}|diet|job|employer|age)$|\b(?:{NAME}|favourit|prefer)")
_ADDS_UP = re.compile(r"\b(?:hometown|allerg|intoleran|hobb|medic|condition|citizenship|nationalit)")
_CHANGED = re.compile(r"\b(?:now|new|changed|instead|these days)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Fact:
    text: str
    subject: str
    # Empty when the fact only denies something, or has no one value.
    value: str = ""

    def replaces(self, older: "Fact") -> bool:
        """A denial such as "I don't live in Paris" ends "I live in Paris", and leaves "I live in Porto" alone."""
        if self.subject != older.subject or self.subject == STYLE:
            return self.text.casefold() == older.text.casefold() or _rival_styles(self, older)
        if keys_of(older.value) <= keys_of(self.text):
            return True
        if not self.value or _ADDS_UP.search(self.subject):
            return False
        if _HAS_ONE_VALUE.search(self.subject) or _CHANGED.search(self.text):
            return True
        # "My car is a Tesla" and "My car is red" are both true. Two makes, or two figures, are rivals.
        return _kind_of(self.value) == _kind_of(older.value) != "words"

    def among(self, known: Sequence["Fact"]) -> "Fact":
        """ "I'm Xhosa" may be a name, but not from someone who has said "My name is Ana"."""
        is_named = any(fact.subject == NAME and fact.value and not fact._is_a_bare_name for fact in known)
        return _plain_fact(self.text) if is_named and self._is_a_bare_name else self

    @property
    def _is_a_bare_name(self) -> bool:
        return self.subject == NAME and bool(re.match(_BARE_NAME, plain(self.text), re.IGNORECASE))


def fact_from(text: str) -> Fact:
    said = plain(text)
    if re.search(r"\b(?:if|unless)\b", said, re.IGNORECASE):
        return _plain_fact(text)
    for subject, pattern in _SINGLE_VALUED:
        if found := pattern.match(said):
            return Fact(text, subject, _value(text, found, 1))
    # "My home is small" names no place, and tools take these two subjects for places.
    if (found := _ATTRIBUTE.match(said)) and _key(found[1]) not in (HOME, ORIGIN):
        is_a_name = re.match(r"(?:called|named) |(?-i:[A-Z])\w+$", found[2], re.IGNORECASE)
        # "My wife is a doctor" and "My wife is vegan" can both be true.
        if not re.search(rf"\b(?:{OTHERS})s?$", found[1], re.IGNORECASE):
            return Fact(text, _key(found[1]), _value(text, found, 2))
        if is_a_name and not re.search(r"friend|colleague|sister|brother|son|daughter|cousin", found[1]):
            return Fact(text, _key(f"{found[1]} name"), _value(text, found, 2))
    if _STYLE.search(said) and re.match(
        r"always|never|to |i (?:\w+ )?(?:prefer|like|use|want)|use|answer|reply", said, re.I
    ):
        return Fact(text, STYLE)
    if found := re.match(rf"{_I}prefer (?:an? |the )?(\w+) (\w+)$", said, re.IGNORECASE):
        return Fact(text, _key(f"prefer {found[2]}"), _value(text, found, 1))
    if found := re.match(r"(?:my|our) (.{1,40}? (?:lives|works at|ends|starts)) (.+)", said, re.IGNORECASE):
        return Fact(text, _key(found[1]), _value(text, found, 2))
    return _plain_fact(text)


def _plain_fact(text: str) -> Fact:
    """The same words with the opposite sense replace it, as does another number."""
    said = plain(text)
    return Fact(
        text, _key(re.sub(r"\bhave (?:an?|no|\d+|one|two|three|four|five) ", "", said)) or said.lower()
    )


def _kind_of(value: str) -> str:
    return "figure" if re.search(r"[\d@]", value) else "words" if value.islower() else "name"


def _rival_styles(one: Fact, other: Fact) -> bool:
    kinds = (r"metric|imperial", r"celsius|fahrenheit", r"short|brief|concise|long|detail", r"\bin [A-Z]")
    return one.subject == other.subject == STYLE and any(
        re.search(kind, one.text) and re.search(kind, other.text) for kind in kinds
    )


def _key(text: str) -> str:
    return " ".join(sorted(keys_of(text) - _BESIDE_THE_POINT))


def _value(text: str, found: re.Match[str], group: int) -> str:
    if _NEGATION.search(found.string, 0, found.start(group)):
        return ""
    value = text[found.start(group) : found.end(group)]
    return _VALUE_END.split(value)[0].strip(" \"“”'") or value
