"""What the two searches share: the words to search for, and the list that they return."""

import re
from collections.abc import Sequence
from typing import Literal

from footnoter.core.attribution import Attributed
from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema
from footnoter.core.words import STOP_WORDS
from footnoter.mcp_servers.quoting import cited, inline, link

MOST_TERMS = 20
MAX_TOPIC_CHARACTERS = 500
_MOST_AUTHORS = 3
# Python's \w leaves out the vowel signs of scripts such as Hebrew, Arabic, Devanagari and Thai.
_WORD = re.compile(
    r"(?:[^\W_]|[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0dff\u0e31-\u0e4e])+(?:\.\d+)*"
)
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ACRONYM = re.compile(r"\b(?!(?:AND|OR|NOT|TO)\b)[A-Z]{2,}\b")


class Work(Schema):
    title: str
    url: str
    authors: list[str]
    date: str
    # The opening of its abstract or description, word for word.
    summary: str
    pdf_url: str | None = None


class Works(Attributed):
    kind: Literal["works"] = "works"
    total: int
    works: list[Work]


def search_terms(topic: str) -> list[str]:
    """Lower-case words and quoted phrases, in which a query language can find no operator or field."""
    if len(topic) > MAX_TOPIC_CHARACTERS:
        raise FootnoterError(
            "invalid_arguments", f"Give a topic of at most {MAX_TOPIC_CHARACTERS} characters."
        )
    found = []
    for position, piece in enumerate(re.split('["“”]', _POSSESSIVE.sub("", topic.lower()))):
        # arXiv reads a hyphen as NOT, so "non-invasive" is searched as a phrase.
        for group in [piece] if position % 2 else piece.split():
            if words := _WORD.findall(group):
                found.append(words[0] if len(words) == 1 else f'"{" ".join(words)}"')
    # Every term must match, and the services don't index these. "US" and "WHO" only look like them.
    idle = STOP_WORDS if topic.isupper() else STOP_WORDS - {name.lower() for name in _ACRONYM.findall(topic)}
    terms = list(dict.fromkeys([term for term in found if term not in idle] or found))
    if not 0 < len(terms) <= MOST_TERMS:
        raise FootnoterError("invalid_arguments", f"Give a topic of 1 to {MOST_TERMS} words to search for.")
    return terms


def presented(service: str, topic: str, found: Works, page: int) -> tuple[str, Works]:
    sources = [source for work in found.works for source in cited(work.url, work.title, _line(work))]
    return _listing(service, topic, found, page), found.model_copy(update={"sources": sources})


def _listing(service: str, topic: str, found: Works, page: int) -> str:
    about = f"for “{inline(topic)}”"
    if not found.works:
        if page > 1 and found.total:
            return f"{service} has {found.total:,} in all {about}, and none on page {page}."
        return f"{service} has nothing {about}. Every word must match, so try fewer."
    where = f", page {page}" if page > 1 else ""
    heading = f"{service} {about}: {len(found.works)} of {max(found.total, len(found.works)):,}{where}."
    return f"{heading}\n\n" + "\n".join(f"{n}. {_line(work)}" for n, work in enumerate(found.works, 1))


def _line(work: Work) -> str:
    facts = ", ".join(filter(None, [_byline(work.authors), work.date]))
    summary = f": {inline(work.summary)}" if work.summary else ""
    return link(work.title, work.url) + (f" ({inline(facts)})" if facts else "") + summary


def _byline(authors: Sequence[str]) -> str:
    return f"{authors[0]} et al." if len(authors) > _MOST_AUTHORS else ", ".join(authors)
