"""Reduces text to the words that carry its meaning, in a form that can be compared."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]+|[^\W\d_{_CJK}]+|\d+")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
# Curly quotes, dashes and bullets, which alone keep most English pages from being ASCII.
_NEITHER_ASCII_NOR_PUNCTUATION = re.compile(r"[^\x00-\x7f\u2010-\u2027]")
_MAY_DECOMPOSE = re.compile(r"[^\x00-\x7f\u2012-\u2016\u2018-\u2023]")
_CJK_RUN = re.compile(rf"[{_CJK}]")

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between
    both but by can could d did do does doing don down during each else few for from further get give had has
    have having he her here hers him his how i if in into is it its just know let like ll m many may me might
    more most much must my need no nor not of off on once one only or other our out over own please re s same
    shall she should show so some such t tell than that the their them then there these they this those
    through to too under until up us ve very want was we were what whats when where which while who whom whose
    why will with would you your""".split()  # noqa: SIM905
)

# Words that refer to a file without saying anything about its subject.
DOCUMENT_WORDS = frozenset(
    """doc docs document documents file files pdf pdfs paper papers report reports spec specs specification
    specifications manual manuals filing filings datasheet sheet attachment upload uploads uploaded article
    contract text page pages""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii() or not _MAY_DECOMPOSE.search(text):
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", _BEYOND_ASCII.sub(_without_accents, decomposed))


def _without_accents(run: re.Match[str]) -> str:
    return "".join(c for c in run[0] if not unicodedata.combining(c))


def words(text: str) -> list[str]:
    """Folded runs of letters or of digits. Scripts written without spaces give pairs of characters."""
    if text.isascii() or not _NEITHER_ASCII_NOR_PUNCTUATION.search(text):
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for word in _WORD.findall(fold(text)):
        if len(word) > 2 and _CJK_RUN.match(word):
            found.extend(word[i : i + 2] for i in range(len(word) - 1))
        else:
            found.append(word)
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer holds state, so threads can't share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def terms(text: str) -> set[str]:
    """The stems of the content words and numbers."""
    return set(map(stem, set(words(text)) - STOP_WORDS))


def subject_terms(question: str) -> set[str]:
    """What a question is about, leaving out the ways of pointing at a file."""
    return {stem(w) for w in words(question) if w not in STOP_WORDS and w not in DOCUMENT_WORDS}
