"""Takes a query apart: the words to match, and what is meant literally."""

import re
from dataclasses import dataclass

from footnoter.core.words import STOP_WORDS, words
from footnoter.library import glossary
from footnoter.library.references import Label, labels_in, pages_in, without_pages
from footnoter.store import keywords

# Beside a question, a sentence mostly says how to answer it.
_ASIDE_WEIGHT = 0.3
_SENTENCE_END = re.compile(r"(?<=[?？])\s*|(?<=[a-z]{3}[.!])\s+(?=[A-Z])")
_FISCAL_YEAR = re.compile(r"\bFY ?['’]?(?:((?:19|20)\d\d)|([0-6]\d))\b")
# "23-50", "B2B" and "60335.1", with a prefix such as "CEI" or "AS/NZS", or that prefix and a plain number.
_CODE = re.compile(
    r"\b(?:[A-Z]{2,8}(?:/[A-Z]{2,8})? )?[A-Za-z0-9]{1,20}(?:[-./][A-Za-z0-9]{1,20}){0,6}\b", re.ASCII
)
_NO_CODE = re.compile(r"\D*|[\d.]+|\d+(st|nd|rd|th)|[QH]\d|([A-Z]+ )?(19|20)\d\d([-/]\d+)*", re.IGNORECASE)
_MOST_CODES = 8
_ASKS_FOR_A_CAUSE = re.compile(r"\b(why|drove|driv(es?|ers?)|caused?|reasons?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    # The sentences that ask, or else all of it.
    question: str
    # Each match for the keyword index, with its weight.
    terms: dict[str, float]
    codes: list[str]
    is_only_codes: bool
    # Matches for the rows that a measure is worked out from.
    rows: list[str]
    pages: list[str]
    labels: list[Label]


def parse(written: str) -> Query:
    text = _FISCAL_YEAR.sub(lambda year: year[1] or f"20{year[2]}", written)
    asking = [sentence for sentence in _SENTENCE_END.split(text) if sentence.endswith(("?", "？"))]
    question = " ".join(asking)
    if STOP_WORDS.issuperset(words(question)):
        question = text
    # The statements give a measure's size. Its causes are in the prose.
    rows = [] if _ASKS_FOR_A_CAUSE.search(question) else glossary.rows_behind(text)
    pages = pages_in(text)
    terms = dict.fromkeys(_terms(written, pages) + _terms(text, pages), _ASIDE_WEIGHT)
    terms |= dict.fromkeys(_terms(question, pages), 1.0)
    codes = dict.fromkeys(code for code in _CODE.findall(without_pages(text)) if not _NO_CODE.fullmatch(code))
    return Query(
        question,
        terms,
        [keywords.phrase(code) for code in codes][:_MOST_CODES],
        STOP_WORDS.union(*map(words, codes)).issuperset(words(text)),
        [keywords.phrase(row) for row in rows],
        pages,
        labels_in(text),
    )


def _terms(text: str, pages: list[str]) -> list[str]:
    if pages:
        text = without_pages(text)
        if STOP_WORDS.issuperset(words(text)):
            return []
    synonyms = [" OR ".join(map(keywords.phrase, group)) for group in glossary.synonyms_in(text)]
    return keywords.phrases_of(text) + synonyms
