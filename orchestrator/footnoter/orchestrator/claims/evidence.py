"""A piece of evidence and its statements, taken apart only as far as a check needs."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from footnoter.agents.documents.languages import language_of
from footnoter.core.quantities import Figure
from footnoter.core.results import Evidence
from footnoter.core.sentences import statement_spans
from footnoter.core.tables import Row, rows_in
from footnoter.core.words import fold, stem, words
from footnoter.orchestrator.claims.amounts import same_amount
from footnoter.orchestrator.claims.cells import currency_in, row_clauses, row_mentions, scale_in
from footnoter.orchestrator.claims.clauses import Clause
from footnoter.orchestrator.claims.facts import Facts, facts_of
from footnoter.orchestrator.claims.mentions import Mention
from footnoter.orchestrator.claims.subjects import is_a_name, meant_by, pronoun_in, stand_in_in
from footnoter.orchestrator.claims.tokens import Token, tokens_of
from footnoter.orchestrator.claims.vocabulary import key_of

_CALCULATION = re.compile(r"[\d)] ?= ?[-−]?\d")
_LONGEST_LABEL = 2_000
_FURTHEST_BACK = 4
# Different questions about one document are answered from the same passages.
_PASSAGES_KEPT = 512
_UNITED_STATES = re.compile(r"\b(?:u\.s\b|usa?\b|united states|america)")
_ALSO_ENGLISH = re.compile(
    r"\b(?:per|non|e|y|de|van|die|den|op|os|lo|se|em|es|el|en|au|est|con|los|las)\b", re.IGNORECASE
)


def likely_language(text: str) -> str:
    """English, unless there is a sign of another. "Per" alone does not make a sentence Italian."""
    return language_of(_ALSO_ENGLISH.sub(" ", text[:_LONGEST_LABEL])) or "English"


@lru_cache(maxsize=_PASSAGES_KEPT)
def _statements(text: str, context: str) -> tuple[tuple[int, int, Row | None], ...]:
    position = 0
    spans: list[tuple[int, int, Row | None]] = []
    for row in [*rows_in(text, context), None]:
        prose = text[position : row.start if row else None]
        spans += [(position + start, position + end, None) for start, end in statement_spans(prose)]
        if row:
            spans.append((row.start, row.end, row))
            position = row.end
    return tuple(spans)


@lru_cache(maxsize=_PASSAGES_KEPT)
def _keys(folded: str) -> frozenset[str]:
    return frozenset(map(key_of, set(words(folded))))


@dataclass(frozen=True, eq=False)
class Quote:
    """One sentence or row of a piece of evidence."""

    source: "Source"
    start: int
    end: int
    row: Row | None = None

    @cached_property
    def text(self) -> str:
        return self.source.evidence.text[self.start : self.end]

    @cached_property
    def flat(self) -> str:
        return " ".join(self.text.split())

    @cached_property
    def rough_keys(self) -> frozenset[str]:
        """Its words, and its header's, without the cost of reading it."""
        columns = " ".join(column for column, _ in self.row.cells) if self.row else ""
        return frozenset(map(key_of, words(f"{self.text} {columns}")))

    @cached_property
    def facts(self) -> Facts:
        if self.row:
            pieces = (self.row.label, *(piece for cell in self.row.cells for piece in cell))
            return Facts(tuple(token for piece in pieces for token in tokens_of(piece)))
        written = facts_of(self.text)
        if not self.leans_on:
            return written
        tokens = written.tokens
        place = pronoun_in(tokens) or stand_in_in(tokens) or 0
        # As plain words, since a claim that also says "he" has not left a name out.
        meant = [replace(t, kind="word") for t in meant_by(tokens, place, tokens_of(self.leans_on[0].text))]
        return Facts((*tokens[:place], *meant, *tokens[place + 1 :]), meant) if meant else written

    @cached_property
    def leans_on(self) -> Sequence["Quote"]:
        """If it opens with "it" or "the company": the sentences before it, from the one that names that."""
        tokens = () if self.row else tokens_of(self.text)
        needs_a_name = stand_in_in(tokens) is not None
        if pronoun_in(tokens) is None and not needs_a_name:
            return ()
        quotes = self.source.quotes
        end = bisect_left(quotes, self.start, key=lambda quote: quote.start)
        for start in reversed(range(max(0, end - _FURTHEST_BACK), end)):
            if quotes[start].row:
                break
            earlier = facts_of(quotes[start].text)
            if stand_in_in(earlier.tokens) is not None:
                needs_a_name = True
            elif pronoun_in(earlier.tokens) is None and (not needs_a_name or is_a_name(earlier.subject)):
                return quotes[start:end]
        return ()

    @cached_property
    def amounts(self) -> list[Mention]:
        return row_mentions(self.row, self.source.caption, ("figure",)) if self.row else self.facts.amounts

    @cached_property
    def times(self) -> list[Mention]:
        return row_mentions(self.row, "", ("date", "year")) if self.row else self.facts.times

    @cached_property
    def clauses(self) -> list[Clause]:
        return row_clauses(self.row) if self.row else self.facts.clauses

    @cached_property
    def result(self) -> Mention | None:
        """What it comes to, if it is a calculator's working."""
        is_working = self.source.evidence.tool and _CALCULATION.search(self.text)
        return self.amounts[-1] if is_working and self.amounts else None

    def holds(self, claimed: Mention, stated: Mention) -> bool:
        if self.result and claimed.figure and stated.figure and not stated.figure.unit:
            # A calculator is given bare numbers, whatever they were in.
            is_bare_copy = claimed.figure.number == stated.figure.number
            return is_bare_copy or same_amount(claimed, stated, 1, None, stated is self.result)
        # A table names its scale and its currency once, far from most of its numbers.
        scale = stated.table_scale if self.row else self.source.scale
        return same_amount(claimed, stated, scale, self.source.currency, stated is self.result)

    def states(self, figure: Figure) -> bool:
        claimed = Mention(Token("figure", ""), figure)
        return any(self.holds(claimed, stated) for stated in (*self.amounts, *self.times))


class Source:
    def __init__(self, evidence: Evidence, title: str = "") -> None:
        self.evidence = evidence
        self.label = f"{evidence.document or evidence.tool or ''}\n{title}\n{evidence.context}"[
            :_LONGEST_LABEL
        ]

    @cached_property
    def flat(self) -> str:
        return " ".join(self.evidence.text.split())

    @cached_property
    def folded(self) -> str:
        return fold(f"{self.label} {self.flat}")

    @cached_property
    def quotes(self) -> list[Quote]:
        return [Quote(self, *span) for span in _statements(self.evidence.text, self.evidence.context)]

    @cached_property
    def caption(self) -> str:
        """What stands above the first row, less the columns' own headers."""
        first = next((quote.start for quote in self.quotes if quote.row and quote.row.cells[0][0]), 300)
        lines = f"{self.evidence.context}\n{self.evidence.text[:first]}"[-_LONGEST_LABEL:].split("\n")
        return "\n".join(line.partition("\t")[0] for line in lines)

    @cached_property
    def headings(self) -> list[str]:
        """Its title and context, and the lines above its table that are no sentences."""
        rows = [quote for quote in self.quotes if quote.row]
        above = [q.text for q in self.quotes if rows and q.end <= rows[0].start and not q.text.endswith(".")]
        columns = [column for column, _ in rows[-1].row.cells] if rows and rows[-1].row else []
        return [*re.split(r"[\t\n]", self.label)[1:], *above, *columns]

    @cached_property
    def scale(self) -> int:
        return scale_in(self.caption)

    @cached_property
    def currency(self) -> str | None:
        return currency_in(self.caption) or currency_in(self.evidence.text[:_LONGEST_LABEL])

    @cached_property
    def words(self) -> list[str]:
        return words(self.folded)

    @cached_property
    def keys(self) -> frozenset[str]:
        return _keys(self.folded)

    @cached_property
    def label_keys(self) -> frozenset[str]:
        return frozenset(
            token.key for line in self.label.split("\n") for token in tokens_of(line.partition("\t")[0])
        )

    @cached_property
    def language(self) -> str:
        return likely_language(self.evidence.text)

    def forget_quotes(self) -> None:
        """They refer back to it, so both would otherwise stay in memory until a full collection."""
        vars(self).pop("quotes", None)

    def has_code(self, code: str) -> bool:
        if code[:1] not in self.folded:
            return False
        if any(code in facts_of(text).codes for text in self.label.split("\n")):
            return True
        pieces = set(words(code))
        if any(
            code in quote.facts.codes
            for quote in self.quotes
            if pieces & quote.rough_keys or code.isalpha() or code[0] == "q"
        ):
            return True
        # "EN 60335" is also written "EN60335".
        spaced = re.findall(r"[^\W_]+", self.folded)
        return any(a + b == code for a, b in pairwise(spaced))

    def has_name(self, name: Token) -> bool:
        """As "Program" names "Programme", but "Austria" does not name "Australia"."""
        if name.key == "<us>":
            return bool(_UNITED_STATES.search(self.folded))
        if "&" in name.text:
            return name.text in self.folded
        # A long word's key is only its beginning.
        start = stem(name.text)
        is_cut_short = start != name.key and start.startswith(name.key)
        return name.key in self.keys and (not is_cut_short or start[:-1] in self.folded)

    def mentions(self, token: Token) -> bool:
        """Whether it holds a name, code, year or section number anywhere."""
        if token.kind == "code":
            return self.has_code(token.key)
        if token.kind == "year":
            return token.key in self.keys or f"fy{token.key[2:]}" in self.folded
        if token.kind == "reference":
            return bool(re.search(rf"(?<![\d.]){re.escape(token.text)}(?!\d)", self.folded))
        return self.has_name(token)
