"""Cuts a page's text into passages."""

import re
from collections.abc import Sequence

from footnoter.core.pages import Cut, Page

SHORTEST = 500
LONGEST = 900

# Best first: a paragraph's end, a sentence's end at a line's end, a sentence's, a line's, a word's.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\n", r"[.!?。！？][\"”’)]?\n", r"[a-z)][.!?] (?=[A-Z])|[。！？]", r"\n", r"\s")
]
_VISIBLE = re.compile(r"\S")
_SHORTEST_TAIL = 250


def cut_passages(pages: Sequence[Page]) -> list[Cut]:
    """A whole document's passages, in reading order."""
    return [
        Cut(number, start, end, location=page.place_of(start))
        for number, page in enumerate(pages, 1)
        for start, end in passage_spans(page.text)
    ]


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Spans in reading order that hold all of the text but the white space between them."""
    spans: list[tuple[int, int]] = []
    length = len(text.rstrip())
    end = 0
    while visible := _VISIBLE.search(text, end):
        start = visible.start()
        end = length if length - start <= LONGEST else _break(text, start, length)
        spans.append((start, start + len(text[start:end].rstrip())))
    return spans


def _break(text: str, start: int, length: int) -> int:
    latest = min(start + LONGEST, length - _SHORTEST_TAIL)
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, start + SHORTEST, latest)]:
            return ends[-1]
    return latest
