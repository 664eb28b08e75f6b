"""Counts that code can make exactly, over every page: words, pages, a sheet's rows, and numbered tables and figures."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from footnoter.agents.documents.statements import statements
from footnoter.core.documents import Document, Passage
from footnoter.core.words import DOCUMENT_WORDS, terms

_QUOTED = r"[\"“'‘](?P<quoted>[^\"”]{1,80}?)[\"”'’](?!\w)"
_PHRASE = rf"(?:the )?(?P<literal>(?:word|term|phrase|name) )?(?:{_QUOTED}|(?P<bare>\w[\w .&-]{{0,60}}?))"
_KINDS = "|".join(
    [
        *sorted(DOCUMENT_WORDS - {"page", "pages"}),
        "book|guide|guidebook|deck|slides|presentation|thesis|csv|spreadsheet|workbook",
    ]
)
# "The appendix" is a part, and "the restaurant" is no document at all.
_WHOLE = rf"(?:(?:th(?:e|is|ese)|my) (?:\S+ ){{0,2}}?(?:{_KINDS})|it|\S+\.[a-z]{{2,4}})"
_END = rf"(?: (?:in|throughout|across) {_WHOLE})?(?: in total| altogether)?(?:\?|\.?$|\. )"
_MENTIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\bhow (?:many times|often) (?:is|are|was|does|do|did) {_PHRASE} (?:appear|occur|come up|mentioned){_END}",
        rf"\bhow (?:many times|often) do(?:es)? .{{1,60}}? mention {_PHRASE}{_END}",
        rf"\b(?:how many|which|what) pages (?:mention|contain(?= the word| [\"“'‘])) {_PHRASE}{_END}",
        rf"\bcount the (?:mentions|occurrences) of {_PHRASE}{_END}",
    )
]
_OF_AN_EVENT = re.compile(r"\boccur\b|\bhow often\b.{1,80}\b(?:appear|come up)\W*$", re.IGNORECASE)
_NARROWED = re.compile(r" (?:in|on) (?:the |page|section|chapter|table|\d)", re.IGNORECASE)
_PARTS = re.compile(
    r"\bhow many (?:data )?(?P<kind>page|table|figure|row|record)s(?: of data)?"
    r"(?: (?:are|is)(?: there| included| shown)?(?: in total)?"
    rf"(?: in {_WHOLE})?| does {_WHOLE} (?:have|contain|include))?(?: in total)?\W*$",
    re.IGNORECASE,
)
_ROW_NUMBER = re.compile(r"(?:^Row|, row) \d+$")
_PAGED_TYPES = ("pdf", "image/", "presentation")
_SHEET_TYPES = ("csv", "tab-separated", "spreadsheet")
_PAGES_NAMED = 30
_EXAMPLES = 3


@dataclass(frozen=True)
class Tally:
    sentence: str
    examples: Sequence[Passage] = ()


def can_tally(question: str) -> bool:
    return bool(_PARTS.search(question) or _phrase_in(question))


def tally(question: str, document: Document, passages: Sequence[Passage]) -> Tally | None:
    """None when code can't count the things asked about."""
    if asked := _phrase_in(question):
        return _mentions(*asked, passages)
    kind = found["kind"].lower() if (found := _PARTS.search(question)) else "page"
    if kind in ("row", "record"):
        return _rows(passages) if any(name in document.media_type for name in _SHEET_TYPES) else None
    if kind == "page":
        if not any(name in document.media_type for name in _PAGED_TYPES):
            return Tally("Its format has no fixed pages.")
        return Tally(f"It has {_several(document.pages, 'page')}.")
    name = "fig(?:ure|\\.)" if kind == "figure" else kind
    caption = re.compile(rf"^(?i:{name}) ([A-Z]?\d+(?:[.-]\d+)*)(?:[:.—–]|\ [A-Z–—|-]|$)", re.MULTILINE)
    pages = {number: p.page for p in passages for number in caption.findall(p.text)}
    if not pages:
        return None
    return Tally(
        f"It has {_several(len(pages), f'numbered {kind}')}, on {_pages(sorted({*pages.values()}))}."
    )


def _rows(passages: Sequence[Passage]) -> Tally | None:
    """None unless each sheet is one table, whose header is its top row."""
    sentences = []
    for sheet, group in groupby(passages, lambda p: _ROW_NUMBER.sub("", p.location or "")):
        own = list(group)
        rows = [line for passage in own for line in passage.text.split("\n") if "\t" in line]
        headers = {line for passage in own for line in passage.context.split("\n") if "\t" in line}
        if not rows or headers - {rows[0]}:
            return None
        # The header is repeated at the top of each page.
        count = len(rows) - (rows.count(rows[0]) if headers else 1)
        sentences.append(f"{sheet or 'It'} has {_several(count, 'row')} below its top row.")
    return Tally(" ".join(sentences)) if sentences else None


def _phrase_in(question: str) -> tuple[str, bool] | None:
    """The phrase, and whether those very words are meant."""
    found = next(filter(None, (pattern.search(question) for pattern in _MENTIONS)), None)
    if not found or _NARROWED.search(found["bare"] or ""):
        return None
    literal = bool(found["quoted"] or found["literal"])
    # "How often does the fault occur?" asks about faults, and not about a word.
    if not literal and _OF_AN_EVENT.search(question):
        return None
    phrase = (found["quoted"] or found["bare"]).strip()
    return (phrase, literal) if phrase else None


def _mentions(phrase: str, literal: bool, passages: Sequence[Passage]) -> Tally | None:
    # An abbreviation must not match the word that it spells.
    flags = 0 if phrase.isupper() else re.IGNORECASE
    spelling = r"\s+".join(map(re.escape, phrase.split()))
    pattern = re.compile(rf"(?<![A-Za-z0-9]){spelling}(?![A-Za-z0-9])", flags)
    counts = Counter(passage.page for passage in passages for _ in pattern.finditer(passage.text))
    if not counts:
        # A subject may be mentioned in other words.
        subject = terms(phrase)
        if not literal and any(subject & terms(passage.text) for passage in passages):
            return None
        return Tally(f"“{phrase}” does not appear in its text.")
    holding = [passage for passage in passages if pattern.search(passage.text)][:_EXAMPLES]
    examples = [line for passage in holding for line in statements(passage) if pattern.search(line.text)]
    where = _pages(sorted(counts))
    return Tally(f"“{phrase}” appears {_several(counts.total(), 'time')}, on {where}.", examples[:_EXAMPLES])


def _several(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _pages(numbers: Sequence[int]) -> str:
    if len(numbers) == 1:
        return f"page {numbers[0]}"
    named = ", ".join(map(str, numbers[:_PAGES_NAMED]))
    return f"{len(numbers)} pages ({named}{', …' * (len(numbers) > _PAGES_NAMED)})"
