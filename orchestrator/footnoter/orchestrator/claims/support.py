"""Finds the statements in the evidence that bear a claim out, if any do."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import pairwise

from footnoter.core.quantities import CURRENCIES, Figure
from footnoter.core.results import Evidence
from footnoter.core.sentences import statement_spans
from footnoter.core.words import fold, terms, words
from footnoter.orchestrator.claims.facts import Facts, facts_of, opposed

# The share of a claim's terms that must stand in the quoted passages. A matching figure is itself
# strong support, so a claim that has one may be worded more freely.
_SHARE_OF_TERMS = 0.7
_SHARE_OF_TERMS_BESIDE_FIGURES = 0.5
_MOST_QUOTES = 3
_SOURCES_EXAMINED = 8
_QUOTES_EXAMINED = 20
_TABLE_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}


@dataclass(frozen=True, eq=False)
class Quote:
    """One statement of a piece of evidence."""

    source: "Source"
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.evidence.text[self.start : self.end]

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def facts(self) -> Facts:
        return facts_of(self.text)

    def states(self, figure: Figure) -> bool:
        return any(_same_figure(figure, own, self.source.scales) for own in self.facts.figures)


class Source:
    """A piece of evidence, taken apart only as far as a check needs."""

    def __init__(self, evidence: Evidence, title: str = "") -> None:
        self.evidence = evidence
        self.label = f"{evidence.document or evidence.tool or ''}\n{title}\n{evidence.context}"

    @cached_property
    def folded(self) -> str:
        return " ".join(fold(self.evidence.text).split())

    @cached_property
    def folded_with_label(self) -> str:
        return f"{fold(self.label)} {self.folded}"

    @cached_property
    def quotes(self) -> list[Quote]:
        return [Quote(self, start, end) for start, end in statement_spans(self.evidence.text)]

    @cached_property
    def terms(self) -> set[str]:
        return terms(f"{self.label}\n{self.evidence.text}")

    @cached_property
    def codes(self) -> set[str]:
        own = {code for quote in self.quotes for code in quote.facts.codes}
        pieces = words(f"{self.label}\n{self.evidence.text}")
        return own | facts_of(self.label).codes | {a + b for a, b in pairwise(pieces)}

    @cached_property
    def scales(self) -> set[int]:
        """A table says "in millions" once, above its bare numbers."""
        return {scale for word, scale in _TABLE_SCALES.items() if word in self.terms}


def find_support(claim: str, sources: Sequence[Source], cited: Collection[int] = ()) -> list[Quote]:
    """Empty when the evidence does not bear the claim out. The model's own citations are tried first."""
    facts = facts_of(claim)
    copied = " ".join(fold(claim).split())
    # A sentence copied whole needs no search, and part of one needs only the passage that it came from.
    holding = [source for source in sources if copied in source.folded]
    starts = {term[:5] for term in terms(claim)}

    def likelihood(item: Source | Quote) -> int:
        """A cheap first cut, since taking statements apart is most of the check's cost."""
        return sum(start in item.folded for start in starts)

    preferred = [source for source in sources if source.evidence.n in cited]
    for candidates in (preferred, holding, None):
        if candidates is None:
            candidates = nlargest(_SOURCES_EXAMINED, sources, key=likelihood)
        quotes = nlargest(
            _QUOTES_EXAMINED, (q for source in candidates for q in source.quotes), key=likelihood
        )
        said = words(claim)
        if same := next(
            (quote for quote in quotes if words(quote.text) == said and quote.facts == facts), None
        ):
            return [same]
        chosen = _choose(facts, quotes)
        if chosen and _bears_out(facts, chosen, sources):
            return chosen
    return []


def _choose(claim: Facts, quotes: Sequence[Quote]) -> list[Quote]:
    """The fewest statements that hold the claim's figures, codes and terms."""
    figures = {figure for figure in claim.figures if not figure.is_year} or set(claim.figures)
    codes, missing = set(claim.codes), set(claim.terms)

    def gain(quote: Quote) -> float:
        exact = sum(map(quote.states, figures)) + len(codes & quote.facts.codes)
        return 3 * exact + len(missing & quote.facts.terms)

    def fit(quote: Quote) -> tuple[float, int, int]:
        return gain(quote), len(claim.terms & quote.source.terms), -len(quote.text)

    chosen: list[Quote] = []
    for _ in range(_MOST_QUOTES + len(figures) + len(codes)):
        best = max(quotes, key=fit, default=None)
        if best is None or gain(best) < (2 if chosen else 1):
            break
        chosen.append(best)
        figures = {figure for figure in figures if not best.states(figure)}
        codes -= best.facts.codes
        missing -= best.facts.terms
    return [] if figures else chosen


def _bears_out(claim: Facts, quotes: Sequence[Quote], sources: Sequence[Source]) -> bool:
    own = {quote.source for quote in quotes}
    holders = [quote for quote in quotes if any(map(quote.states, claim.figures))]
    # A figure belongs to the document that states it, and another's names don't lend it a subject.
    origins = {quote.source.evidence.document_id for quote in holders or quotes}
    related = [source for source in sources if source.evidence.document_id in origins]
    nearby = set().union(*(source.terms for source in own if source.evidence.document_id in origins))
    # A document names its subject once; its other passages then say "it" or nothing at all.
    absent = {
        *claim.names,
        *claim.terms,
        *(str(figure.number) for figure in claim.figures if figure.is_year),
    } - nearby
    known = nearby.union(
        *(s.terms for s in related if any(term[:3] in s.folded_with_label for term in absent))
    )
    if not all(name in known or _spelt_otherwise(name, known) for name in claim.names) or not all(
        any(c in source.codes for source in related) for c in claim.codes
    ):
        return False
    if any(figure.is_year and str(figure.number) not in known for figure in claim.figures):
        return False

    quoted = set().union(*(quote.facts.terms for quote in quotes))
    exact = bool(claim.figures) or any(claim.codes & quote.facts.codes for quote in quotes)
    if claim.terms:
        found = len(claim.terms & nearby) + len(claim.terms & known - nearby) / 2
        if found / len(claim.terms) < (_SHARE_OF_TERMS_BESIDE_FIGURES if exact else _SHARE_OF_TERMS):
            return False
        if not exact and len(claim.terms & quoted) < len(claim.terms - claim.names) / 2:
            return False

    if not all(_stands_by_its_subject(figure, claim, quotes) for figure in claim.figures):
        return False

    directions = frozenset().union(*(quote.facts.directions for quote in quotes))
    if opposed(claim.directions, directions) or not _same_polarity(claim, quotes):
        return False
    return not any(_from_another_row(claim, quote, quotes) for quote in quotes)


def _spelt_otherwise(name: str, known: Collection[str]) -> bool:
    """As "Program" and "Programme" are, but not "Austria" and "Australia"."""
    return len(name) > 6 and any(term.startswith(name) and len(term) - len(name) < 3 for term in known)


def _stands_by_its_subject(figure: Figure, claim: Facts, quotes: Sequence[Quote]) -> bool:
    """The same number somewhere else, such as inside a standard's name, proves nothing."""
    return (
        (figure.is_year and not all(other.is_year for other in claim.figures))
        or not claim.terms
        or any(
            claim.terms & quote.facts.terms
            or claim.codes & quote.facts.codes
            or any(figure.unit and own == figure for own in quote.facts.figures)
            or (not quote.facts.terms and claim.terms & quote.source.terms)
            for quote in quotes
            if quote.states(figure)
        )
    )


def _same_polarity(claim: Facts, quotes: Sequence[Quote]) -> bool:
    if claim.negated:
        return any(quote.facts.negated for quote in quotes)
    # A negation in a clause that the claim leaves out is no contradiction.
    for quote in quotes:
        clauses = [facts_of(clause) for clause in re.split(r"[;,]\s|\b(?:but|and|which|if)\b", quote.text)]
        if quote.facts.negated and max(clauses, key=lambda c: len(c.terms & claim.terms)).negated:
            return False
    return True


def _from_another_row(claim: Facts, quote: Quote, chosen: Sequence[Quote]) -> bool:
    """Whether the claim gives this row's figure, but its words describe a neighbouring row better."""
    figures = [figure for figure in claim.figures if quote.states(figure) and not figure.is_year]
    if not figures:
        return False

    # A table's numbers may be bare, or have the currency sign on its first row only.
    stated = {
        own.unit for own in quote.facts.figures if any(own.number == figure.number for figure in figures)
    }
    units = (
        stated
        | {figure.unit for figure in figures}
        | ({None, *CURRENCIES} if stated & {None, *CURRENCIES} else set())
    )

    def likeness(row: Quote) -> tuple[int, int]:
        return len(claim.terms & row.facts.terms), -len(row.facts.terms - claim.terms)

    shared, extra = likeness(quote)
    for row in quote.source.quotes:
        comparable = any(not own.is_year and own.unit in units for own in row.facts.figures)
        if not comparable or (row in chosen and any(map(row.states, claim.figures))):
            continue
        row_shared, row_extra = likeness(row)
        if (row_shared > shared and row_extra >= extra - 1) or (
            shared and row_shared == shared and row_extra == 0 > extra
        ):
            return True
    return False


def _same_figure(claimed: Figure, stated: Figure, table_scales: Collection[int]) -> bool:
    if claimed.unit and stated.unit and claimed.unit != stated.unit:
        return False
    if claimed.value == stated.value:
        return True
    scales = [stated.scale] if stated.scale > 1 else table_scales
    # "$1.2 billion" is a fair rounding of 1,234 in a table of millions.
    exponent = int(claimed.number.as_tuple().exponent)
    return claimed.scale > 1 and any(
        claimed.value == stated.number * scale
        or (exponent < 0 and round(stated.number * scale / claimed.scale, -exponent) == claimed.number)
        for scale in scales
    )
