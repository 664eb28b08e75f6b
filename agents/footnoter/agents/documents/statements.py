"""Takes a passage apart into sentences and table rows, each still a span of its page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from footnoter.core.documents import Passage
from footnoter.core.results import Evidence
from footnoter.core.sentences import statement_spans
from footnoter.core.tables import is_amount

_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|This|These|That|He|She)\b")


def statements(passage: Passage) -> list[Passage]:
    """A sentence that opens with "It" stays with the one before. A row's context ends in its header."""
    spans: list[tuple[int, int]] = []
    for start, end in statement_spans(passage.text):
        if spans and _REFERS_BACK.match(passage.text, start) and "\t" not in passage.text[spans[-1][0] : end]:
            start = spans.pop()[0]
        spans.append((start, end))
    found: list[Passage] = []
    context = passage.context
    for start, end in spans:
        if "\t" in (line := _line_at(passage.text, start)):
            start = passage.text.rfind("\n", 0, start) + 1
            end = start + len(line)
            if "\t" not in context and not any(map(is_amount, line.split("\t")[1:])):
                context = "\n".join(filter(None, (context, passage.text[:start].strip()[-200:], line)))
                continue
            if found and found[-1].start == passage.start + start:
                continue
        text, first = passage.text[start:end], passage.start + start
        found.append(replace(passage, start=first, end=first + len(text), text=text, context=context))
    return found


def _line_at(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :].partition("\n")[0]


def mark_of(statement: Passage, evidence: Sequence[Evidence]) -> str:
    """As in " [3]", for the evidence that holds it."""
    for item in evidence:
        on_its_page = (item.document_id, item.page) == (statement.document_id, statement.page)
        if on_its_page and item.start <= statement.start < item.start + len(item.text):
            return f" [{item.n}]"
    return ""


def is_prose(text: str) -> bool:
    pieces = text.split()
    return (
        text.endswith((".", "。"))
        and "\t" not in text
        and len(pieces) > 4
        and sum(piece[0].isalpha() for piece in pieces) > len(pieces) / 2
    )


def in_turns(rankings: Sequence[Sequence[Passage]]) -> list[Passage]:
    """Each ranking's best, then each one's second best, and so on, without repeats."""
    turns = (passage for turn in zip_longest(*rankings) for passage in turn if passage)
    return list({(p.document_id, p.page, p.start, p.end): p for p in turns}.values())
