"""Says that an answer was not found, and how much that proves."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from footnoter.agents.base import Answer
from footnoter.core.documents import Passage
from footnoter.core.results import Coverage
from footnoter.core.words import DOCUMENT_WORDS, STOP_WORDS, stem, words

NOT_FOUND = "NOT_FOUND"

_SAYS_NOT_FOUND = re.compile(
    r"not[_ ]found|\bnot (?:explicitly |directly )?(?:stated|mentioned|specified|(?:provided|given) in)\b"
    r"|\b(?:sources?|documents?|text|passages?|files?|context|report|it|they|\S+\.pdf)(?: \w+){0,2} "
    r"(?:do(?:es)? not|don't|doesn't) (?:explicitly |directly )?"
    r"(?:state|say|mention|specify|provide|hold|contain (?:any |the )?(?:information|answer))"
    r"|\bno (?:information|mention)\b|\b(?:cannot|can't|unable to) (?:be )?(?:answer|determine|find)",
    re.IGNORECASE,
)
_NAME_OR_YEAR = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b|(?<!\d)(?:19|20)\d\d(?!\d)")
_TITLE_CASE = re.compile(r"[a-z] (?:Is|Are|Was|Does|Did|The|Of|Many|Much) ")
# These say how to answer, or are often written in figures or cut short.
_NO_SUBJECT = frozenset(
    """english markdown python january february march april june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)
_PAGES_NAMED = 12


def not_found(coverage: Sequence[Coverage], reason: str = "") -> Answer:
    """Says where the answer was looked for, since a partial read proves little."""
    names = ", ".join(item.document for item in coverage) if 0 < len(coverage) <= 3 else "your documents"
    sentences = [f"I could not find that in {names}.", reason]
    if any(item.left_out for item in coverage) and not reason:
        read = [_pages(item.read, item) for item in coverage[:3] if item.read]
        where = f" ({'; '.join(read)})" if read else ""
        sentences.append(f"Only the best-matching passages were read{where}, so other wording may find it.")
    return Answer(" ".join(filter(None, [*sentences, *gaps(coverage)])), "not_found", coverage)


def gaps(coverage: Sequence[Coverage]) -> list[str]:
    """The pages that no answer could have drawn on."""
    sentences = []
    for item in coverage:
        if item.pending:
            sentences.append(f"OCR is still reading {_pages(item.pending, item)}, so ask again shortly.")
        if item.unreadable:
            sentences.append(f"Footnoter could not read {_pages(item.unreadable, item)}.")
    return sentences[:_PAGES_NAMED]


def thorough_offer(coverage: Sequence[Coverage]) -> str:
    seconds = sum(item.thorough_seconds or 0 for item in coverage)
    if not seconds:
        return ""
    minutes = round(seconds / 60)
    wait = (
        "a minute" if minutes < 2 else f"{minutes} minutes" if minutes < 100 else f"{minutes / 60:.1f} hours"
    )
    return f"To have every word read, ask again with `thorough: true`, which takes about {wait}."


def with_thorough_offer(answer: Answer) -> Answer:
    return replace(answer, text=f"{answer.text} {thorough_offer(answer.coverage)}".strip())


def _pages(numbers: Sequence[int], item: Coverage) -> str:
    if len(numbers) > _PAGES_NAMED:
        return f"{len(numbers):,} pages of {item.document}"
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))} of {item.document}"


def is_refusal(text: str) -> bool:
    """A reply that cites something, or goes on after one gap, is a partial answer."""
    if not text or text.lstrip("*`\"' ").startswith(NOT_FOUND):
        return True
    if re.search(r"\[\d+\]", text):
        return False
    # A part with a figure is an answer. One without is as likely to be an apology or a guess.
    first, *rest = re.split(r"(?<=[.!?])\s|, but ", text)
    gives_a_figure = any(re.search(r"\d", part) and not _SAYS_NOT_FOUND.search(part) for part in rest)
    return bool(_SAYS_NOT_FOUND.search(first)) and not gives_a_figure


def names_and_years(question: str) -> list[str]:
    found = _NAME_OR_YEAR.findall(question)
    if _TITLE_CASE.search(question):
        return [name for name in found if name.isdigit()]
    return [name for name in found if name.lower() not in STOP_WORDS | DOCUMENT_WORDS | _NO_SUBJECT]


def never_mentioned(names: Sequence[str], passages: Sequence[Passage], labels: str) -> list[str]:
    """Those that stand nowhere in the text, in any form or with a slip of spelling."""
    known = {word for passage in passages for word in words(passage.text)} | set(words(labels))

    def is_known(name: str) -> bool:
        if name.isdigit():
            return name in known or name[2:] in known
        near = process.extractOne(name, known, scorer=OSA.distance, score_cutoff=1)
        # "Italian" and "Italy" share only four letters.
        root = name[:4] if name.endswith(("ian", "ese", "ish")) else stem(name)[:5]
        return bool(near) or any(word.startswith(root) for word in known)

    return [name for name in names if not is_known(name.lower())]
