"""Splits a request into the things it asks for."""

import re
from functools import lru_cache

from footnoter.core.payloads import payload_span
from footnoter.core.words import words

# Quoted text is matched only so that nothing splits inside it.
_BREAK = re.compile(
    r"""("[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w))"""
    r"""|(?:(?<![.;?!])[.;?!]++(?:\s+|$)|\n+|,\s+(?!\d{4}\b)|\s(?=(?:and|then|also|but)\s)"""
    r"""|\s[&+]\s(?=[a-z]{3}|an?\s[a-z]{2})|\s(?:plus|as well as)\s(?=(?:an?|some)\s[a-z]{2}))"""
    r"""(?:(?:and|then|also|but|plus),?\s+)*""",
    re.IGNORECASE,
)
PROPER_NAME = r"(?!I\b)[A-ZÀ-Þ][\w'’-]*(?: (?!I\b)[A-ZÀ-Þ][\w'’-]*){0,2}"
_ENDS_IN_A_TOWN = re.compile(rf"\b(?:in|for|at) {PROPER_NAME}$")
# The "Texas" of "in Paris, Texas", but not the "Rome" of "in Paris, Rome and Oslo".
_OPENS_WITH_A_REGION = re.compile(
    rf"{PROPER_NAME}(?:[.?!]|$|(?:,| and) [a-z]| (?:to(?:day|morrow|night)|on|this|next|in|for|right|now|like)\b)"
)
_LIST_NUMBER = re.compile(r"(?<!\S)\d[.)] ")
# The "do" of "do a web search" gives an order, unlike that of "do a lot of people search?".
_A_CHORE = (
    r"(?:me )?(?:(?:an?|another) (?!(?:lot|few|couple|number|majority)\b)(?:\w+ ){0,2}"
    r"(?:search|look ?up|check|review|calculation|conversion|translation)"
    r"|(?:some|a bit of|a little) (?:(?:quick|more|online|web|internet) )*research)"
    r"(?= (?:for|on|about|of|in|into|from|online)\b|$)"
)
_ASKS_TO_KNOW = re.compile(
    r"(?:(?:please|pls|can you|could you|just|hey|hi|ok|so) )*"
    r"(?:wh?at s?|wh?ats?|who|whos|why|when|where|which|how|is|are|was|were|does|did|should|explain|describe"
    rf"|do(?! {_A_CHORE})"
    r"|will (?:it|i|the|they)|am i|has|can it|would (?:it|the)|(?:wh?ere|wen|hwo|waht|whta|wy|wich|dose)(?= \w+ \w)"
    r"|any idea|i wonder|i d like to know|remind me (?:wh\w+|how)"
    r"|(?:can|could|may) (?:i|we)(?= (?:bring|use|put|carry|keep|wash|leave|eat|drink|wear|still|legally|safely))"
    r"|define|tell me|summari[sz]e(?! (?:it|them|that) (?:in)?to)"
    r"|compare|suggest|recommend|(?:give me |any |some )*(?:tips|ideas|advice))\b"
)
_ASKS_WHAT_THERE_IS = re.compile(
    r"\d|\b(?:available|is there|options|do you have)\b|\bare there\b(?!\W*$)", re.I
)
_ASKS_FOR_AN_EXPLANATION = re.compile(
    r"(?:(?:please|pls|can you|could you|just|hey|hi|ok|so) )*"
    r"(?:why|explain|define|describe|who (?!(?:has |s )?(?:e ?mailed|sent))|(?:where|when) (?:was|were|did|do|does)\b"
    r"|how (?:does|did|come|are|were|do (?!you (?:say|write|spell))|to (?!say)|can i (?!say))"
    r"|wh?at(?: s|s| is| are| was) (?:an? |the (?:difference|history|point|origin|meaning) |\w+$)"
    r"|what (?:makes|causes)|what does (?:\w+ ){1,3}(?:mean$|stand for|do$)"
    r"|.*\b(?:usually|typically|in general)\b)"
)
_POLITE_ORDER = re.compile(
    r"\b(?:(?:how|what) about|possible (?:to|for)|any (?:chance|way)|you (?:mind|able|could|can)|why (?:not|don t))\b"
)
_PAST = re.compile(
    r"\b(?:was|were|went|wasn t|yesterday|last (?:night|week|weekend|month|year|summer|time))\b"
)
_WISH = re.compile(
    r"\b(?:need\w*|want\w*|d (?:like|love)|would|please|pls|hoping|wondering|thinking|again|same|can|could|let s)\b"
)
_ABOUT_ONESELF = re.compile(r"(?:(?:so|well|ok|hi|hey|before(?= i )) )*(?:i|we|my|our|it s|he|she|they)\b")
_INTENT = re.compile(r"\b(?:ll|will|must|should|gotta|(?:have|has|got|going) to|looking|after|require\w*)\b")
_MOST_CLAUSES = 24


def clauses(message: str) -> list[str]:
    """Splits eagerly, so "Bob and Alice" is two clauses. Callers join what belongs together."""
    return list(_clauses(message))


# Each agent asks about the same message.
@lru_cache(maxsize=32)
def _clauses(message: str) -> list[str]:
    if re.search(r"(?:^|[\n:] ?)1[.)] ", message) and not payload_span(message):
        # The numbers of a list are no quantities.
        items = _LIST_NUMBER.split(message, maxsplit=_MOST_CLAUSES)
        return _capped([clause for item in items for clause in _split(item)])
    return _capped(_split(message))


def _split(message: str) -> list[str]:
    pieces, start = [], 0
    first, last = payload_span(message) or (0, 0)
    # Text that is handed over stays whole, and with the words that introduce it.
    first = len(message[:first].rstrip(" \n?.,"))
    for match in _BREAK.finditer(message[:first] + "_" * (last - first) + message[last:]):
        before, after = message[max(start, match.start() - 80) : match.start()], message[match.end() :][:80]
        joins_addresses = "@" in before.rpartition(" ")[2] and "@" in after.partition(" ")[0]
        joins_a_place = (
            match[0] == ", " and _ENDS_IN_A_TOWN.search(before) and _OPENS_WITH_A_REGION.match(after)
        )
        if not (match[1] or joins_addresses or joins_a_place):
            pieces.append(message[start : match.start()])
            start = match.end()
    return [piece.strip() for piece in [*pieces, message[start:]] if piece.strip()]


def _capped(found: list[str]) -> list[str]:
    if len(found) > _MOST_CLAUSES:
        # What makes a request this long is a list in its middle.
        half = _MOST_CLAUSES // 2
        found[half:-half] = [", ".join(found[half:-half])]
    return found


@lru_cache(maxsize=64)
def asks_to_know(clause: str) -> bool:
    """Whether it is worded as a question or a request for information, rather than as an order."""
    return bool(_ASKS_TO_KNOW.match(" ".join(words(clause))))


def asks_for_advice(clause: str) -> bool:
    """A question that gives no figure to work with, and doesn't ask what is on offer."""
    return asks_to_know(clause) and orders_nothing(clause) and not _ASKS_WHAT_THERE_IS.search(clause)


@lru_cache(maxsize=64)
def asks_for_an_explanation(clause: str) -> bool:
    """ "How do weather satellites work?" is about a tool's subject, but no look-up answers it."""
    return bool(_ASKS_FOR_AN_EXPLANATION.match(" ".join(words(clause))))


@lru_cache(maxsize=64)
def orders_nothing(clause: str) -> bool:
    """A question, or a remark about the past. "How about a DJ?" and "I was hoping for a DJ" are orders."""
    plain = " ".join(words(clause))
    if asks_to_know(clause):
        return not _POLITE_ORDER.search(plain)
    return bool(_PAST.search(plain)) and not _WISH.search(plain)


def sets_the_scene(clause: str) -> bool:
    """As "I've got a flight tomorrow" does, unlike "I need a flight tomorrow"."""
    plain = " ".join(words(clause))
    return bool(_ABOUT_ONESELF.match(plain)) and not (_WISH.search(plain) or _INTENT.search(plain))
