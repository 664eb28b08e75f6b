"""Splits text into sentences, keeping their positions."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_ENDING = re.compile(
    r"""[.!?]["'”’)*_]*(?:\ ?\[\d[\d,\ –-]{0,20}\])*(?=\s+[^\s\[a-z])  # Latin, with trailing citation marks
    | [。！？]""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|No|Nos|Fig|Figs|Eq|Inc|Corp|Co|Ltd|vs|[Aa]pprox|incl|excl|al|pp?|Art|Sec|ca|cf|[Mm]ax|[Mm]in"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|\b[A-Za-z]\.[A-Za-z]|^\W*\d{1,2}(?:\.\d{1,2})*)$"
)
# Words after which a lone letter names a kind, as in "Type L", and is nobody's initial.
KINDS = (
    "type|class|grade|category|zone|tier|level|series|phase|part|annex|appendix|plan|form|group|model|exhibit"
)
_INITIAL = re.compile(rf"\b(?!(?i:{KINDS})\b)[A-Z][a-z]+ [A-Z]$")
_OPENS_BRACKETS = re.compile(r"\([A-Z]\w{0,4}$")
_SENTENCE_OPENER = re.compile(r"\s+(?:The|This|That|It|Its|In|A|An|You|They|There|For|If|However)\b")
_UNFINISHED_LINE = re.compile(r"(?:[,(&]|\b(?:the|a|an|of|and|or|to|in|for|with|by|from|at|on|is|was))$")
_STARTS_AN_ITEM = re.compile(r"[•▪◦●*–-]\s|\(?\w{1,2}[.)]\s|[A-Z][\w /()-]{1,40}:\s")
_WRAPPED_LINE_CHARACTERS = 55


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """The sentences of one paragraph, without the white space around them."""
    end = len(text) if end is None else end
    for ending in _ENDING.finditer(text, start, end):
        before = text[max(start, ending.start() - 24) : ending.start()]
        if ending.group() == "." and not _SENTENCE_OPENER.match(text, ending.end()):
            if _ABBREVIATION.search(before) or _INITIAL.search(before) or _OPENS_BRACKETS.search(before):
                continue
        elif ending.group() == "." and before.strip().isdigit():
            continue
        yield from _trimmed(text, start, ending.end())
        start = ending.end()
    yield from _trimmed(text, start, end)


def statement_spans(text: str) -> list[Span]:
    """The sentences, list items and table rows of page text, whose lines may be wrapped."""
    spans: list[Span] = []
    lines = text.split("\n")
    start = position = 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        position += len(line) + 1
        if not _runs_on(line.strip(), following.strip()):
            spans.extend(sentence_spans(text, start, position - 1))
            start = position
    return spans


def _runs_on(line: str, following: str) -> bool:
    if not line or not following or _STARTS_AN_ITEM.match(following) or " | " in line:
        return False
    if _UNFINISHED_LINE.search(line) or (following[0].islower() and not line[-1].isdigit()):
        return True
    words = line.split()
    is_prose = sum(word[0].islower() for word in words) > len(words) / 2
    return (
        is_prose
        and "\t" not in line
        and len(line) >= _WRAPPED_LINE_CHARACTERS
        and (line[-1].isalpha() or following[0].islower())
    )


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    piece = text[start:end]
    if piece.strip():
        yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
