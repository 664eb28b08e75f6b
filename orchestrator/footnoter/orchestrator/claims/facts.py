"""The parts of a statement that code can compare: figures, codes, names, terms and polarity."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from footnoter.core.quantities import Figure, figures_in
from footnoter.core.sentences import KINDS
from footnoter.core.words import DOCUMENT_WORDS, STOP_WORDS, stem, terms, words

# Letters and digits run together (IPX4, K2-1700), or a lone letter that names a kind (Type L, Class II).
_MIXED_CODE = re.compile(r"(?<![\w.,])(?:[A-Za-z]+\d|[A-Z]+-\d)(?:\w|[-/.](?=\w))*")
_KIND_CODE = re.compile(rf"\b(?i:{KINDS}) ([A-Z]|[IVX]{{2,4}})\b(?!['’-]\w)")
_FISCAL_YEAR = re.compile(r"\bFY ?(?=\d)")
_CAPITALISED = re.compile(r"(?<![\w'’])[A-ZÀ-Þ][^\W\d_]+")
_NEGATION = re.compile(
    r"\b(?:not(?! only)|no(?!\.)|never|none|neither|nor|without|cannot|lacks?|fail(?:s|ed)? to|unable"
    r"|prohibit\w*|forbid\w*|exclud\w+|avoid\w*)\b|n['’]t\b",
    re.IGNORECASE,
)
_UPPER_BOUND = re.compile(
    r"\b(?:max(?:imum|imal)?|at most|up to|or (?:less|fewer|lower|below)|upper limit"
    r"|(?:no|not|never)(?: be| to)? (?:more|greater|higher|longer|later) than"
    r"|(?:not|cannot|never)(?: to)? exceed\w*)\b|≤",
    re.IGNORECASE,
)
_LOWER_BOUND = re.compile(
    r"\b(?:min(?:imum|imal)|at least|or (?:more|greater|higher|above)|lower limit"
    r"|(?:no|not|never)(?: be| to)? (?:less|fewer|lower|shorter) than)\b|≥|(?<!\d )\bmin\b",
    re.IGNORECASE,
)
_RISE = terms("increase rise rose risen grow grew grown growth gain climb higher")
_FALL = terms("decrease fall fell fallen decline drop dropped shrink shrank reduce reduction lower")

# Words with which an answer frames a fact. They need no support in the source.
_FRAMING = terms(
    """according additionally also answer approximately around based called come comes consist contain
    currently describe equipped feature finally furthermore given however include indicate information
    instead known list listed made make mention moreover namely note offer overall provide reported
    respectively roughly said say says source sources specifically specified specifies state states take
    therefore thus total use used uses using whereas yes per value amount number period time fiscal year"""
) | {stem(word) for word in DOCUMENT_WORDS}


@dataclass(frozen=True)
class Facts:
    figures: tuple[Figure, ...]
    codes: frozenset[str]
    names: frozenset[str]
    terms: frozenset[str]
    negated: bool
    # Each of "upper", "lower", "rise" and "fall" that the statement expresses.
    directions: frozenset[str]


@lru_cache(maxsize=20_000)
def facts_of(statement: str) -> Facts:
    text = _FISCAL_YEAR.sub("fiscal ", " ".join(unicodedata.normalize("NFKC", statement).split()))
    codes = {
        "".join(words(match.group()))
        for pattern in (_MIXED_CODE, _KIND_CODE)
        for match in pattern.finditer(text)
    }
    figures, prose = figures_in(_MIXED_CODE.sub(" ", text))
    unbounded, upper = _UPPER_BOUND.subn(" ", prose)
    unbounded, lower = _LOWER_BOUND.subn(" ", unbounded)
    affirmed, negations = _NEGATION.subn(" ", re.sub(r"^No,", "", unbounded))
    found = terms(affirmed)
    expressed = {"upper": upper, "lower": lower, "rise": found & _RISE, "fall": found & _FALL}
    return Facts(
        figures=tuple(figures),
        codes=frozenset(codes),
        names=frozenset(_names(affirmed) - _FRAMING),
        terms=frozenset(term for term in found - _FRAMING - _RISE - _FALL if len(term) > 1),
        negated=negations > 0,
        directions=frozenset(name for name, present in expressed.items() if present),
    )


def _names(text: str) -> set[str]:
    """Capitalised words. The first word counts too, unless its ending shows it to be an ordinary one."""
    names = set()
    for match in _CAPITALISED.finditer(text):
        word = words(match.group())[0]
        opens = not text[: match.start()].strip(" *_\"'“(-")
        if word not in STOP_WORDS and not (opens and word.endswith(("ly", "ing", "ed", "s", "ion", "ment"))):
            names.add(stem(word))
    return names


def opposed(claim: frozenset[str], source: frozenset[str]) -> bool:
    """Whether one says "at most" or "rose" where the other says only "at least" or "fell"."""
    pairs = [("upper", "lower"), ("lower", "upper"), ("rise", "fall"), ("fall", "rise")]
    return any(one in claim and one not in source and other in source for one, other in pairs)
