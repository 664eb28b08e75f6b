"""Finds the statements in the evidence that bear a claim out, if any do."""

import re
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest

from footnoter.core.words import words
from footnoter.orchestrator.claims.evidence import Quote, Source
from footnoter.orchestrator.claims.facts import facts_of
from footnoter.orchestrator.claims.trial import Trial
from footnoter.orchestrator.claims.vocabulary import content_key, key_of

__all__ = ["Quote", "Source", "find_support"]

_SOURCES_EXAMINED = 6
_QUOTES_EXAMINED = 60
# Beyond this, only a word-for-word copy is borne out.
_LONGEST_STATEMENT = 3_000
_NUMBER = re.compile(r"\d[\d,.]*\d|\d")
_INITIALS = re.compile(r"\b[A-Z](?:&?[A-Z]){1,4}\b")
_SCALE_NOTE = re.compile(r"(?<=[\d)])(?<! (?:19|20)\d\d) ?([A-Z]{3} )?\(in (thousand|million|billion)s\)")
_BRACKETED_AMOUNT = re.compile(r"(?<=: )([$€£¥]?) ?\((\d[\d,.]*)\)")
_SPAN_OF_YEARS = re.compile(r"\b((?:19|20)\d\d)(?: to | ?[-–/] ?)(?:19|20)(\d\d)\b")
_ABBREVIATIONS = {
    "CEO": "chief executive",
    "EPS": "earnings per share",
    "capex": "capital expenditures",
    "COGS": "cost of goods sold",
    "PP&E": "property and equipment",
}


def find_support(claim: str, sources: Sequence[Source], cited: Collection[int] = ()) -> list[Quote]:
    """Empty when the evidence does not bear the claim out. The model's own citations are tried first."""
    preferred = [source for source in sources if source.evidence.n in cited]
    if copied := _copied(claim, [*preferred, *sources]) or _cell_read_out(claim, [*preferred, *sources]):
        return [copied]
    if len(claim) > _LONGEST_STATEMENT:
        return []
    said = [word for word in words(claim) if content_key(word)]
    clues, numbers = {word[:5] for word in said if not word.isdigit()}, set(_NUMBER.findall(claim))
    keys = set(map(key_of, said))

    def likelihood(source: Source) -> int:
        """A cheap first cut, since taking statements apart is most of the check's cost."""
        return sum(clue in source.folded for clue in clues) + 2 * sum(n in source.folded for n in numbers)

    def shortlists() -> Iterator[list[Source]]:
        yield nlargest(_SOURCES_EXAMINED, preferred, key=likelihood)
        likeliest = nlargest(_SOURCES_EXAMINED, sources, key=likelihood)
        yield likeliest[:1]
        yield likeliest

    tried: list[Sequence[Source]] = [[]]
    for candidates in shortlists():
        if candidates in tried:
            continue
        tried.append(candidates)
        quotes = [q for s in candidates for q in s.quotes if q.end - q.start <= _LONGEST_STATEMENT]
        if len(quotes) > _QUOTES_EXAMINED:
            quotes = nlargest(_QUOTES_EXAMINED, quotes, key=lambda quote: len(keys & quote.rough_keys))
        if support := Trial(claim, facts_of(_spelt_out(claim, candidates)), quotes, sources).support():
            return [*support, *_inputs(support, preferred)]
    return []


def _copied(claim: str, sources: Sequence[Source]) -> Quote | None:
    flat = " ".join(claim.split()).rstrip(".")
    holding = (quote for source in sources if flat in source.flat for quote in source.quotes)
    return next((quote for quote in holding if quote.flat.rstrip(".") == flat), None)


def _cell_read_out(claim: str, sources: Sequence[Source]) -> Quote | None:
    """The row of "Revenue, 2021: 1,234 (in millions)"."""
    flat, _, note = " ".join(claim.split()).partition(" (in ")
    value = flat.rpartition(": ")[2]
    for source in sources:
        if (
            value != flat
            and value in source.flat
            and (not note or f"in {note.rstrip(').')}" in source.folded)
        ):
            for quote in source.quotes:
                for column, cell in quote.row.cells if quote.row else ():
                    if (
                        quote.row
                        and f"{quote.row.label.rstrip(':')}, {column}: {cell}".split() == flat.split()
                    ):
                        return quote
    return None


def _inputs(support: Sequence[Quote], cited: Sequence[Source]) -> list[Quote]:
    """The cited statements that a calculation took its numbers from."""
    operands = {
        m.token.key for quote in support if quote.result for m in quote.amounts[:-1] if len(m.token.key) > 3
    }
    holders = {
        m.token.key: quote
        for source in reversed(cited if operands else ())
        for quote in source.quotes
        if not quote.result
        for m in quote.amounts
        if m.token.key in operands
    }
    return [quote for quote in dict.fromkeys(holders.values()) if quote not in support]


def _spelt_out(claim: str, sources: Sequence[Source]) -> str:
    """With a table's notation in words, and with "R&D" as the evidence writes it."""
    claim = _BRACKETED_AMOUNT.sub(r"-\1\2", claim)
    claim = _SCALE_NOTE.sub(r" \2 \1", claim)
    for short, full in _ABBREVIATIONS.items():
        if short in claim and not any(short.lower() in source.folded for source in sources):
            claim = claim.replace(short, full)

    def as_printed(span: re.Match[str]) -> str:
        shortened = (f"{span[1]}{mark}{span[2]}" for mark in "-–/")
        return next((s for s in shortened if any(re.search(rf"{s}\b", x.flat) for x in sources)), span[0])

    claim = _SPAN_OF_YEARS.sub(as_printed, claim)

    def in_full(match: re.Match[str]) -> str:
        short = match[0].lower()
        if any(short in source.words or ("&" in short and short in source.folded) for source in sources):
            return match[0]
        if len(short) < 3:
            return match[0]
        pattern = r",? (?:and |of |& )?".join(rf"{letter}[a-z]{{2,20}}" for letter in short.replace("&", ""))
        found = (re.search(rf"\b{pattern}", source.folded) for source in sources)
        return next((full[0] for full in found if full), match[0])

    return _INITIALS.sub(in_full, claim)
