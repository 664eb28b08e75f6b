"""Recognises a message that asks what is remembered, or asks to forget."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from footnoter.core.memory import HOME, ORIGIN
from footnoter.core.words import stem, words
from footnoter.memory.topics import OTHERS, TOPICS, keys_of, telling_words, topics_of
from footnoter.orchestrator.planning.cues import points_at_documents

_LONGEST_WORDS = 24
# These match words joined by spaces, so "what's" is "what s".
_OPENING = re.compile(
    r"(?:(?:can|could|would) you )?(?:please )?(?:(?P<sure>(?:do you |you )?(?:still |happen to )?(?:remember|recall)"
    r"|remind me(?: of| about)?(?! to))|do you know|tell me(?! about m)|show me(?= what| everything)"
    r"|list(?= what| everything)) "
)
_EVERYTHING = re.compile(
    r"(?:what|everything|anything|all)(?: (?:else|all|facts|things|information|that))?(?: do| have| did)? "
    r"(?:you (?:know|have|learn\w*|stored?|saved?) (?:about|of|on) (?:me|us)|you remember\w*(?: (?:about"
    r"|of) (?:me|us))?"
    r"|i (?:ve |have )?(?:told|tell) you(?: about (?:me|myself))?)(?: so far| now)?"
    r"|who (?:am i|i am)|(?:tell me |anything )?about (?:me|myself)|me|what s in your memory"
)
_PAST = re.compile(
    r"(?:(?:what|which|when)(?: \w+){0,2}? )?(?:(?:did|have|had|was|were) )?"
    r"(?:(?:i|we) (?:ve |have |was |were )?(?:(?:ever|just|already|last|been|previously) )*"
    r"(?P<verb>ask\w*|talk\w*|discuss\w*|chat\w*|speak|spoke|say|said|mention\w*|(?:tell|told) you)"
    r"|(?P<yours>you (?:tell me|told me|say|said|recommend\w*|suggest\w*|answer\w*)))\b"
    r"|what (?:was|were) (?:my|our) (?:last|previous|first|earlier|recent) (?:questions?|conversations?|chats?)"
)
_OPENS_A_QUESTION = re.compile(
    r"(?:(?:from|in|at|for|to) )?(?:whats?|which|where|when|who|how|am|are|is|do|does|did|have|was)\b"
)
_WANTS_ADVICE = re.compile(
    r"\b(?:should|can|could|shall|must|may|would|will|might) (?:t )?(?:i|we|my|our)\b|\b(?:need|have to|why"
    r"|if|best way)\b"
    r"|\bhow (?:to|(?:do|does) (?:i|we) (?!like|take|prefer|commute|usually|get to work))"
)
_LOOKS_UP = re.compile(
    r"(?:whats?|who|when|where|which|how old)(?: s| is| are| was)? (?:the \w+ of )?(?:my|our)(?: \w+){1,4}"
    r"|(?:(?:from|in|at|for) )?(?:what|which|where|who|how many)(?: \w+){0,3} (?:do|am|was) (?:i|we)(?: \w+){1,3}"
    r"|where does my \w+ (?:live|work)"
)
_NOT_A_LOOKUP = re.compile(
    r"\b(?:rights?|options?|chances?|obligations?|alternatives?|next|ip|as|when i|if|best (?!friend)\w+|\d+|an?|\w+ing$"
    r"|(?:do (?:i|we)) (?:\w+ly )?(?:get|find|buy|go|put|start|say|pack|apply|make|cook|call|contact|pay"
    r"|file|send|do \w+|see|sign))\b"
)
_REFERS_TO_THE_PAST = re.compile(
    r"\b(?:last (?:time|week|month)|the other day|yesterday|previously|(?:we|i|you) (?:discussed|talked|asked|mentioned"
    r"|said|told|suggested|recommended)|(?:earlier|previous|other|last) (?:conversation|chat))\b"
)
_FORGET = re.compile(r"(?:(?:can|could) you )?(?:please )?(?:forget|stop remembering) (.+)")
_ASIDE = re.compile(
    r"(?:based on|from|according to|going by) (?:what i|(?:your )?memory|our (?:\w+ )?(?:chat|conversation)).*"
    r"|(?:answer|reply) (?:in|with|briefly).*|(?:in )?one word|be brief|(?:do|if) you (?:remember|know"
    r"|recall)|remind me"
    r"|i forg[eo]t|quick question|tell me"
)
# The kind of thing wanted, which the fact need not name: "which database" is answered by "we use Postgres".
_KIND = re.compile(r"(?:what|which) (?!s |is |are )((?:\w+ ){1,3}?)(?:do|does|am|did) ")
_TIME = re.compile(
    r"\d|days?\b|\b(?:morning|evening|night|week|month|year|spring|summer|autumn|winter)|(?:in|on) [A-Z]"
)
# From and to, in days before now.
_PERIODS = {
    "today": (1, 0),
    "yesterday": (2, 0.5),
    "this week": (7, 0),
    "last week": (14, 2),
    "last month": (62, 7),
}
_IDLE = keys_of(
    "usually normally typically generally currently always now exactly kind type sort say said tell told mention "
    "remember recall remind special anything something really actually thing go"
)
_ABOUT_THE_PAST = keys_of(
    "ask talk discuss chat speak spoke question conversation last week month time day today yesterday earlier "
    "previous previously recent recently ever already ago first regarding far lately recommend suggest answer topic"
)
_IDIOMS = (
    (r"\b(?:am i|i am|i m|i come)(?: originally)? from\b", "i hometown"),
    (r"\bi do for (?:a living|work)$", "i job"),
    (r"\bgo by\b", "name"),
)


@dataclass(frozen=True)
class Question:
    kind: Literal["everything", "fact", "past"]
    text: str
    # The words that say what it is about.
    about: tuple[str, ...] = ()
    # Whether only memory could answer it, and whether it asks for one plain value.
    sure: bool = True
    looks_up: bool = True
    wants_answer: bool = False
    wants_first: bool = False
    days: tuple[float, float] | None = None
    # False for "When does the board meet?", which only a fact in the same words answers.
    personal: bool = True

    @property
    def keys(self) -> set[str]:
        return set(map(stem, self.about))

    def may_concern(self, fact: str, subject: str) -> bool:
        """A fact such as "My sister lives in Rome" is no answer to "Where do I live?", nor the reverse."""
        theirs, asked = (
            keys_of(" ".join(re.findall(rf"\b(?:my|our) (?:\w+ )?({OTHERS})s?\b", " ".join(words(text)))))
            for text in (fact, self.text)
        )
        if words(self.text)[0] == "when" and (subject in (ORIGIN, HOME) or not _TIME.search(fact)):
            return False
        if subject == ORIGIN and not re.search(r"where|from|out of|airport|city|origin|fly", self.text, re.I):
            return False
        if self.keys == {"name"}:
            return subject == "name" or subject.endswith(("last name", "surnam"))
        if theirs and words(fact)[0] in ("my", "our") and not theirs & self.keys:
            kin = _other_words(fact, subject) & keys_of(
                "pet spouse partner married kid child children family"
            )
            return bool(kin & self.keys)
        return asked <= keys_of(fact) | _other_words(fact, subject)

    def restates(self, fact: str) -> bool:
        """As "forget that I have a dog" does one fact, where "forget my dog" names all about it."""
        return "that" in words(self.text) and keys_of(fact) - _IDLE == self.keys

    def is_answered_by(self, fact: str, subject: str, is_close: bool = False) -> bool:
        """`is_close` says that the two are near in meaning."""
        if not self.personal:
            return words(fact)[0] not in ("i", "we", "my") and self.keys <= keys_of(fact)
        kind = _KIND.match(" ".join(words(self.text))) if is_close else None
        needed = self.keys - keys_of(f"address number {kind[1] if kind else ''}") or self.keys
        known = keys_of(fact) | _other_words(fact, subject)
        return bool(needed) and needed <= known and self.may_concern(fact, subject)


def questions_in(clauses: Sequence[str]) -> list[Question]:
    """Empty unless the message does nothing else."""
    asked = [question_in(clause) for clause in clauses if not _ASIDE.fullmatch(" ".join(words(clause)))]
    return list(filter(None, asked)) if all(asked) else []


def question_in(clause: str) -> Question | None:
    said = words(clause)
    if len(said) > _LONGEST_WORDS:
        return None
    text = " ".join(said)
    opening = _OPENING.match(text)
    text = text[opening.end() :] if opening else text
    if _EVERYTHING.fullmatch(text):
        return Question("everything", clause)
    is_asked = bool(opening or _OPENS_A_QUESTION.match(text))
    if is_asked and (past := _PAST.match(text)):
        if points_at_documents(text) and not (past["verb"] or "").startswith(("ask", "tell", "told")):
            return None
        days = next((days for name, days in _PERIODS.items() if name in text), None)
        about = _about(text, _IDLE | _ABOUT_THE_PAST)
        # Minutes and letters also record what "we discussed" and "I said".
        sure = not past["yours"] and (
            not about or bool(re.search(r"\b(?:you|ask\w*|talk\w*|chat\w*)\b", text))
        )
        return Question("past", clause, about, sure, True, bool(past["yours"]), "first" in said, days)
    is_personal = re.search(r"\b(?:i|my|our|we|call me)\b", text) and (
        is_asked or re.fullmatch(r"my \w+", text)
    )
    if not (is_personal or is_asked) or _WANTS_ADVICE.search(text) or points_at_documents(text):
        return None
    if not is_personal:
        about = _about(text, _IDLE)
        is_pointed = len(about) > 1 or " the " in text
        return (
            Question("fact", clause, about, sure=False, looks_up=False, personal=False)
            if about and is_pointed
            else None
        )
    looks_up = bool(_LOOKS_UP.fullmatch(text)) and not _NOT_A_LOOKUP.search(text)
    # "Where do I eat in Rome?" wants advice.
    looks_up = looks_up and not re.search(r" [A-Z][a-z]", clause)
    for idiom, meaning in _IDIOMS:
        text = re.sub(idiom, meaning, text)
    if not (about := _about(text, _IDLE)):
        return None
    keys = set(map(stem, about))
    is_core = any(topic.personal and keys <= keys_of(topic.asked_as) for topic in TOPICS)
    # "What is my company?" and "What are my requirements?" may well be about a document.
    is_core = is_core and not keys <= keys_of(
        "company firm title role date location requirement restriction flight base"
    )
    is_core = is_core and (said[0] != "when" or bool(keys & keys_of("birthday born")))
    sure = is_core or "favourite" in about or bool(opening and opening["sure"]) or "you remember" in text
    return Question("fact", clause, about, sure, looks_up)


def to_forget(clause: str) -> Question | None:
    """What "forget that I…" or "forget my…" names."""
    if not (found := _FORGET.fullmatch(" ".join(words(clause)))):
        return None
    about = _about(found[1], _IDLE | keys_of("everything fact"))
    if not re.search(r"\b(?:i|my|our|we|me|everything)\b", found[1]):
        # "Forget that the boiler is in the loft", but not "forget that hotel".
        is_a_statement = found[1].startswith("that ") and len(about) > 1
        return Question("fact", clause, about, sure=False, personal=False) if is_a_statement else None
    return Question("fact", clause, about, sure=not about or bool(re.match(r"that|what|where", found[1])))


def refers_to_the_past(message: str) -> tuple[str, ...]:
    """What a request such as "cook the dish we discussed" is about. Empty for any other."""
    text = " ".join(words(message))
    return _about(text, _IDLE | _ABOUT_THE_PAST) if _REFERS_TO_THE_PAST.search(text) else ()


def _about(text: str, idle: set[str]) -> tuple[str, ...]:
    return tuple(word for word in telling_words(text) if stem(word) not in idle)


def _other_words(fact: str, subject: str) -> set[str]:
    return keys_of(" ".join(topic.asked_as for topic in topics_of(fact, subject)))
