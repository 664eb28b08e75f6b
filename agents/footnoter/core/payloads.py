"""Finds text that a request hands over to be worked on: a passage to translate, a message to send, code to run.

Its words ask for nothing. "Translate this: book a hotel" books none.
"""

import re
from functools import lru_cache

_FENCED = re.compile(r"```(?:[\w+-]*\n)?(.+?)(?:```|\Z)|`([^`\n]+)`", re.DOTALL)
_WORKS_ON_TEXT = (
    r"translat\w+|(?:run|execute|count|reverse|encode|decode|encrypt|hash|proofread)(?= (?:th|it\b|my |words))"
    r"|(?:this|these|following)(?: \w+)? (?:in)?to"
    r"|(?:in|of|on|from) (?:this|the following)(?=:)"
    r"|(?:python|code|script|snippet|text|sentence|words in|body|run|execute)(?=:)"
)
_AFTER_A_COLON = re.compile(
    rf"\b(?:{_WORKS_ON_TEXT}|(?<=\w)@[\w.-]{{1,80}}(?=:))[^:\n\"“.?!]{{0,60}}(?::\s|[?:]\n)\s*(?!\s|1[.)] )"
    r"|\b(?:translat\w+ (?:this|the following)[\w ]{0,30}|this (?:print|output))[?.] +",
    re.IGNORECASE,
)
_DICTATED = re.compile(
    r"(?:(?:\w@[\w.-]{1,80}|\be-?mail\b)[^;\n\"“]{0,60}?\b(?:saying|to say|that says|(?:and|,) say|know that)"
    r"|\w@[\w.-]{1,80} (?:know )?(?:by e-?mail )?that"
    r"|\b(?:tell(?:ing)? (?:him|her|them)|let(?:ting)? (?:him|her|them) know))(?: that)?[:,]? +",
    re.IGNORECASE,
)
_THEN = r"(?:[,.;]\s+(?:and |then |and then )?|\s(?:and then|and|then) )"
_ON_THE_RESULT = re.compile(
    rf"{_THEN}(?:save|store|write|put|e-?mail|mail|send) (?:it|that|them|the (?:result|output|translation))"
    r" (?:to|in|into|as) \S+[.@]\w",
    re.IGNORECASE,
)
_NEXT_ORDER = re.compile(rf"{_THEN}(?:also )?(?:book|order|hire|rent|buy|find|search|check) ", re.IGNORECASE)
_COPY_TO = re.compile(rf"{_THEN}cc \S+@", re.IGNORECASE)
# In "I will go out and buy milk", the "and" joins two verbs of the message.
_AWAITS_A_VERB = re.compile(
    r"(?i)(?:\b(?:will|shall|can|could|should|must|please|(?:need|have|going) to)|['’]ll) [^.;]*$"
)
_QUOTED = re.compile(r""""([^"]+)"|“([^“”]+)”|(?<!\w)'((?:[^']|(?<=\w)'(?=\w)){1,2000})'(?!\w)""")
# A request says what it wants before it hands over a long text.
_LONGEST_LEAD = 2000


# Every tool's pattern asks about the same few clauses.
@lru_cache(maxsize=64)
def payload_span(message: str) -> tuple[int, int] | None:
    """Where such text stands without quotation marks: in backticks, after a colon, or dictated."""
    if fenced := _FENCED.search(message):
        return fenced.span()
    lead = _QUOTED.sub(lambda match: '"' * len(match[0]), message[:_LONGEST_LEAD])
    for opening, endings in ((_AFTER_A_COLON, [_ON_THE_RESULT]), (_DICTATED, [_ON_THE_RESULT, _COPY_TO])):
        if (found := opening.search(lead)) and lead[found.end() :][:1] not in ('"', ""):
            ends = [match.start() for ending in endings if (match := ending.search(message, found.end()))]
            ends += _next_order(message, found.end()) if opening is _DICTATED else []
            return found.end(), min(ends, default=len(message))
    return None


def _next_order(message: str, start: int) -> list[int]:
    for order in _NEXT_ORDER.finditer(message, start):
        is_bare = order[0].lower().split()[:-1] == ["and"]
        if not (is_bare and _AWAITS_A_VERB.search(message, max(start, order.start() - 200), order.start())):
            return [order.start()]
    return []


def payload(message: str) -> str:
    if fenced := _FENCED.search(message):
        return (fenced[1] or fenced[2]).strip("\n")
    span = payload_span(message)
    return message[span[0] : span[1]].strip() if span else ""


def without_payload(message: str) -> str:
    """The asking alone. Empty quotation marks show that something was handed over."""
    span = payload_span(message)
    return f'{message[: span[0]]}""{message[span[1] :]}' if span else message


def quotations(message: str) -> list[tuple[str, str]]:
    """Each quoted text, after the words that lead up to it."""
    message = without_payload(message).replace('""', " ")
    return [
        (message[max(0, match.start() - 30) : match.start()], match[1] or match[2] or match[3])
        for match in _QUOTED.finditer(message)
    ]
