"""Cuts a message into clauses, and tells the person's own assertions from what they quote, paste or suppose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from footnoter.core.sentences import sentence_spans

# Beyond these, a message is taken for pasted text.
_LONGEST_TYPED = 1200
_MOST_PARAGRAPHS = 3
# Stands in for each character of a quotation, so that positions hold.
_HIDDEN = "\ufffc"

_QUOTED = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|^[ \t]*>[^\n]*|\"[^\"]*(?:\"|\Z)|“[^”]*(?:”|\Z)|«[^»]*(?:»|\Z)"
    r"|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,400}+['’]",
    re.DOTALL | re.MULTILINE,
)
_SPEAKS = re.compile(r"\b(?:i|my|we|our|me|remember)\b|[.!?\n]\s", re.IGNORECASE)
_LETTER = re.compile(
    r"^(?:dear \w|(?:from|to|subject|user|assistant|customer):|(?:(?:kind|best) )?regards\b|sincerely\b)",
    re.I | re.M,
)
_EDITS = r"translate|proofread|re-?write|rephrase|paraphrase|summari[sz]e|correct|fix|edit|improve|shorten|reply to"
_EDITS_THIS = re.compile(
    rf"\b(?:{_EDITS}) (?:this|that|it|the (?:above|text|sentence|message|email))\b|\b(?:text|message|email) above\b"
    r"|\bwho (?:said|wrote|sang) (?:this|that)\b",
    re.IGNORECASE,
)
# All that follows one of these is someone else's, or not meant.
_HANDS_OVER = re.compile(
    rf"(?:^|(?<=[.!?,] )|(?<=please )|(?<=you ))(?:{_EDITS}|say|assume)\b"
    r"|\b(?:suppose|supposing|assuming|imagine|pretend|hypothetical\w*|role-?play|let's say|what if|act as"
    r"|for example|in (?:my|the|this) (?:story|novel|game|dream)|the following|here(?:'s| is) (?:an?|the|my|what)"
    r"|(?<!\bi )(?:said|says|saying|wrote|writes|reads|claims|told me))\b|:(?=\s)",
    re.IGNORECASE | re.MULTILINE,
)
_OWN_LEAD_IN = re.compile(
    r"\b(?:remember(?: this| that)?|note|fyi|btw|ps|about (?:me|myself)|reference|record|mind|correction|update"
    r"|know|later|by the way|fact|thing|is)$",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|unless|whether|wish|maybe|perhaps|in case)\b", re.IGNORECASE)
_DICTATES = re.compile(r"\s*(?:please )?remember(?: that\b|:)", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"\n|;\s|(?:(?<=[!?])|(?<=\w{3}\.)(?<!etc\.))\s+(?=[a-z])")
_PERSON = r"(?:i|my|we|our|call me)\b"
_ASKING = (
    r"(?:what|whats|where|how|why|please|thanks|thank you|any|remember|(?:which|who|when)(?=.*\?)"
    r"|(?:can|could|would|will|do|does|did|is|are|am|should) (?:you|i|we|it|there|the|my|this|that)"
    r"|(?:book|find|search|suggest|recommend|give|show|tell|plan|make|write|list|help|get|order|send|check|explain"
    r"|compare|calculate|convert|look|save|reserve|rent|hire|invite|draft|create|translate|summari[sz]e"
    r"|read|pick)(?= \w))\b"
)
_CLAUSE_BREAK = re.compile(
    rf"(?:,| [-–—]|—|:)? (?:and|but|so|because|as|given that)(?: also| then)? (?={_PERSON}|{_ASKING})"
    rf"|(?:,| [-–—]|:) ?(?:since )?(?={_PERSON}|{_ASKING})|—|, so | since (?=i'm|i am)"
    r"| (?=(?:can|could) you\b)"
    r"|,? and (?=(?:work|live|fly|have|am|speak|drive|prefer|love|hate|don't|never|always|usually) )",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clause:
    text: str
    # False for a question, a supposition, and quoted or pasted text.
    asserted: bool
    is_question: bool
    opens_sentence: bool


def plain(text: str) -> str:
    """Of the same length, with one kind of apostrophe."""
    return text.replace("’", "'")


def clauses_of(message: str) -> list[Clause]:
    masked = plain(_QUOTED.sub(_hide, message))
    own = _end_of_own_words(masked)
    found = []
    for start, end in _pieces_of_sentences(masked):
        condition = _CONDITION.search(masked, start, end)
        clauses = []
        for first, last in _between(_CLAUSE_BREAK, masked, start, end):
            text = masked[first:last].rstrip()
            is_question = text.endswith("?")
            supposed = condition is not None and condition.start() < last
            asserted = last <= own and not supposed and _HIDDEN not in text
            clauses.append(Clause(message[first:last].strip(), asserted, is_question, first == start))
        is_dictated = start < own and _DICTATES.match(masked, start) and "?" not in masked[start:end]
        if is_dictated and not (clauses[0].asserted or any(map(_asks, clauses[1:]))):
            # Its condition or its "she said" is part of what is to be kept, so the sentence stays whole.
            clauses = [Clause(message[start:end].strip(), True, False, True)]
        found += clauses
    return found


def _asks(clause: Clause) -> bool:
    return bool(re.match(_ASKING, clause.text, re.IGNORECASE))


def _hide(quoted: re.Match[str]) -> str:
    """A name in quotation marks is still the person's own word."""
    text = quoted[0]
    return text if len(text) < 60 and text[0] != ">" and not _SPEAKS.search(text) else _HIDDEN * len(text)


def _end_of_own_words(text: str) -> int:
    if _LETTER.search(text) or _EDITS_THIS.search(text):
        return 0
    handovers = (
        found.start()
        for found in _HANDS_OVER.finditer(text)
        if found[0] != ":" or not _OWN_LEAD_IN.search(text[max(0, found.start() - 20) : found.start()])
    )
    end = next(handovers, len(text))
    if len(text) > _LONGEST_TYPED or text.count("\n\n") >= _MOST_PARAGRAPHS:
        # Only an opening "remember…" is surely not part of what was pasted.
        first = next(_pieces_of_sentences(text), (0, 0))[1]
        return min(end, first) if "remember" in text[:20].lower() else 0
    return end


def _pieces_of_sentences(text: str) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text):
        yield from _between(_SENTENCE_BREAK, text, start, end)


def _between(breaks: re.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop, following in [*(found.span() for found in breaks.finditer(text, start, end)), (end, end)]:
        if text[start:stop].strip():
            yield start, stop
        start = following
