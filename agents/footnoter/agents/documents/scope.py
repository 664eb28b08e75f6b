"""How much of a document a question needs, by its wording."""

import re
from collections.abc import Sequence
from typing import Literal

from footnoter.agents.documents.selection import topic_of
from footnoter.core.documents import Document

Scope = Literal["fact", "summary", "list", "count"]

_SUMMARY = re.compile(r"\b(?:summar\w+|overview|tl;?dr|gist|(?:main|key) (?:points|takeaways))\b", re.I)
_LIST = re.compile(
    r"\b(?:list|name|give|show|find|extract|what are|which are|who are)(?: me| out| down)? (?:all|every|each)\b"
    r"(?! of them)|\benumerate\b|\b(?:complete|full) list\b",
    re.I,
)
_COUNTED = r"(?P<things>[^\W\d][\w -]{1,60}?)"
_COUNT = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\bhow many (?:different |distinct )?{_COUNTED} (?:(?:are|is|were|was) (?:there|listed|mentioned|named|cited"
        r"|shown|described|discussed|included|recorded|in)|appears?|occurs?|in total"
        r"|do(?:es)? .{1,40} (?:list|mention|name|cite|describe|discuss|contain|record))\b",
        rf"^(?:please )?count (?:all )?(?:the )?(?:number of )?{_COUNTED}(?= in | that |[.?]|$)",
    )
]
# These are measured, and a document gives their number.
_MEASURES = re.compile(
    r"(?:second|minute|hour|day|week|month|year|calorie|gram|lit(?:re|er)|met(?:re|er)|mile|watt|volt|dollar|euro"
    r"|byte|bit|share)s",
    re.I,
)


def scope_of(question: str, documents: Sequence[Document]) -> Scope:
    """A question that only names the documents asks for an overview."""
    if counted_things(question):
        return "count"
    if not topic_of(question, documents) or _SUMMARY.match(
        re.sub(r"(?i)^(?:\w+ ){0,4}?(?=summar|overview|main |key )", "", question)
    ):
        return "summary"
    return "list" if _LIST.search(question) else "fact"


def counted_things(question: str) -> str:
    """As "incidents" in "How many incidents are listed?". Empty when the question asks for no count."""
    things = next((found["things"] for pattern in _COUNT if (found := pattern.search(question))), "")
    return "" if _MEASURES.fullmatch(things.rpartition(" ")[2]) else things
