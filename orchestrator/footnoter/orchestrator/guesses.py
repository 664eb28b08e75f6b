"""Tells when a small model has guessed, or has written something true that is no answer.

A capable model's answer is kept and marked unsupported: it may be an inference, which code can't check.
"""

import re
from collections.abc import Sequence

from footnoter.core.quantities import figures_in
from footnoter.core.words import DOCUMENT_WORDS, stem, terms
from footnoter.orchestrator.claims.answer import CheckedText
from footnoter.orchestrator.claims.labelling import without_marks
from footnoter.orchestrator.claims.support import Source

_OPEN_QUESTION = re.compile(r"\b(?:what|which|who|whom|whose|when|where|how (?:many|much|long))\b", re.I)
_CLOSED_QUESTION = re.compile(
    r"^(?:is|are|was|were|do|does|did|can|may|must|should|has|have|will)\b|\bor\b", re.I
)
_WANTS_A_NUMBER = re.compile(r"\bhow many\b|\b(?:what|which)(?: is| was)?(?: the)? (?:year|percent)", re.I)
_NUMBER = re.compile(r"\d+|\b(?:no|none|one|once|twice|both|half|all|any|unlimited|single|several)\b", re.I)
_PLACE = re.compile(r"\b(?:table|figure|section|chapter|appendix|page)s? [A-Z\d][\d.]*", re.I)
_WANTS_A_PLACE = re.compile(
    r"\bwhere\b|\b(?:what|which) (?:table|figure|section|chapter|appendix|page)", re.I
)
_RANKING_WORDS = (
    r"(?:more|most|less|least|fewer|fewest|better|best|worse|worst"
    r"|(?:high|low|larg|bigg|small|great|long|short|fast|slow|cheap|heavi|light)(?:er|est))"
)
_WANTS_A_RANKING = re.compile(rf"\b(?:which|who)\b.{{0,300}}(?<!\bat )\b{_RANKING_WORDS}\b", re.I)
_STATES_A_RANKING = re.compile(
    rf"\b(?:{_RANKING_WORDS}|outperform\w*|top|leading|main|maximum|minimum)\b", re.I
)
_WANTS_A_MAKER = re.compile(
    r"\b(?:who|company|firm) (?:makes|made|builds|built|produce[sd]|manufacture[sd])\b|\b(?:manufacturer|maker)\b",
    re.I,
)
_MODEL_NUMBER = r"[ -](?!(?:19|20)\d\d\b)[A-Z]{0,3}\d"
_NAME_ALONE = re.compile(rf"(?<=\w )[A-Z][a-z]+\b(?!{_MODEL_NUMBER})")
_NAME_OF_A_MODEL = re.compile(rf"\b[A-Z][a-z]+(?={_MODEL_NUMBER})")
_SAYS_NOTHING = {*map(stem, DOCUMENT_WORDS)} | terms(
    "according based source listed mentioned stated shown provided given following information answer used"
)


def is_a_guess(question: str, answer: str, sources: Sequence[Source], is_pointed: bool) -> bool:
    """`is_pointed` says that the question wants a fact, and not a summary or a whole list."""
    text = CheckedText(sources)
    text.feed(answer)
    checked = text.close()
    if not checked.citations or not is_pointed:
        return not checked.citations
    borne_out = [claim for claim in checked.claims if claim.citations]
    # The first statement is the answer, and the rest is background.
    if not checked.claims[0].citations or 2 * len(borne_out) < len(checked.claims):
        return True
    said = without_marks(" ".join(claim.text for claim in borne_out))
    quoted = " ".join(citation.quote for citation in checked.citations)
    return (
        _only_echoes(question, said)
        or _lacks_the_number(question, said)
        or _ranks_alone(question, said, quoted)
        or _names_a_product(question, said, quoted)
    )


def _only_echoes(question: str, said: str) -> bool:
    if not _OPEN_QUESTION.search(question) or _CLOSED_QUESTION.search(question):
        return False
    if not _WANTS_A_PLACE.search(question):
        said = _PLACE.sub("", said)
    # A lone letter or "no" is a stop word, and may yet be the answer.
    says_little = re.search(r"(?<=\w )[A-Z]\b|\b(?:[Nn]o|not|none|never|all|any)\b", said)
    return not (terms(said) - terms(question) - _SAYS_NOTHING or says_little or _new_figures(question, said))


def _lacks_the_number(question: str, said: str) -> bool:
    if not _WANTS_A_NUMBER.search(question) or _new_figures(question, said):
        return False
    return set(_NUMBER.findall(said.lower())) <= set(_NUMBER.findall(question.lower()))


def _ranks_alone(question: str, said: str, quoted: str) -> bool:
    """Whether it names a winner that neither its quotes nor a figure of its own would let a reader check."""
    if not _WANTS_A_RANKING.search(question):
        return False
    return not (_STATES_A_RANKING.search(quoted) or _new_figures(question, said))


def _names_a_product(question: str, said: str, quoted: str) -> bool:
    """Whether it takes the "Nimbus" of a "Nimbus 200" for its maker."""
    if not _WANTS_A_MAKER.search(question):
        return False
    alone, numbered = set(_NAME_ALONE.findall(quoted)), set(_NAME_OF_A_MODEL.findall(quoted))
    return not (numbered - alone).isdisjoint(_NAME_ALONE.findall(said))


def _new_figures(question: str, said: str) -> bool:
    return bool({f.value for f in figures_in(said)[0]} - {f.value for f in figures_in(question)[0]})
