"""Splits a request into the things it asks for."""

import re

from footnoter.core.words import words

# Quoted text is matched only so that nothing splits inside it.
_BREAK = re.compile(
    r"""("[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w))"""
    r"""|(?:(?<![.;?!])[.;?!]++(?:\s+|$)|\n+|,\s+(?!\d{4}\b)|\s(?=(?:and|then|also|but)\s)|\s[&+]\s(?=[a-z]{3}))"""
    r"""(?:(?:and|then|also|but|plus)\s+)*""",
    re.IGNORECASE,
)
_ASKS_TO_KNOW = re.compile(
    r"(?:(?:please|pls|can you|could you|just|hey|hi|ok|so) )*"
    r"(?:wh?at s?|wh?ats?|who|whos|why|when|where|which|how|is|are|was|were|does|do|did|should|explain|describe"
    r"|define|tell me|summari[sz]e|compare|suggest|recommend|(?:give me |any |some )*(?:tips|ideas|advice))\b"
)
_ASKS_WHAT_THERE_IS = re.compile(r"\d|\b(?:available|are there|is there|options|do you have)\b", re.I)
_MOST_CLAUSES = 24


def clauses(message: str) -> list[str]:
    """Splits eagerly, so "Bob and Alice" is two clauses. Callers join what belongs together."""
    pieces, start = [], 0
    for match in _BREAK.finditer(message):
        before, after = message[max(start, match.start() - 80) : match.start()], message[match.end() :][:80]
        joins_addresses = "@" in before.rpartition(" ")[2] and "@" in after.partition(" ")[0]
        if not match[1] and not joins_addresses:
            pieces.append(message[start : match.start()])
            start = match.end()
    found = [piece.strip() for piece in [*pieces, message[start:]] if piece.strip()]
    if len(found) > _MOST_CLAUSES:
        # What makes a request this long is a list in its middle.
        half = _MOST_CLAUSES // 2
        found[half:-half] = [", ".join(found[half:-half])]
    return found


def asks_to_know(clause: str) -> bool:
    """Whether it is worded as a question or a request for information, rather than as an order."""
    return bool(_ASKS_TO_KNOW.match(" ".join(words(clause))))


def asks_for_advice(clause: str) -> bool:
    """A question that gives no figure to work with, and doesn't ask what is on offer."""
    return asks_to_know(clause) and not _ASKS_WHAT_THERE_IS.search(clause)
