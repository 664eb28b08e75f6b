"""Puts one claim to each test, against a few statements of the evidence."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from footnoter.orchestrator.claims.amounts import (
    conflicts,
    defies_its_figures,
    fit,
    fits_as_well,
    fits_better,
    moves_the_wrong_way,
)
from footnoter.orchestrator.claims.clauses import Clause, contradicted, has_swapped_name
from footnoter.orchestrator.claims.dates import within
from footnoter.orchestrator.claims.evidence import Quote, Source, likely_language
from footnoter.orchestrator.claims.facts import Facts
from footnoter.orchestrator.claims.mentions import Mention
from footnoter.orchestrator.claims.stitching import (
    antecedents,
    denial_of,
    only_names,
    says_it_of_another,
    shares_only_a_subject,
    writes_out_the_subject,
)
from footnoter.orchestrator.claims.tokens import Token, tokens_of

# The share of a claim's terms that must stand in the quoted passages. A figure in its right place is itself
# strong support, so a claim that has one may be worded more freely.
_SHARE_OF_TERMS = 0.6
_SHARE_OF_TERMS_BESIDE_FIGURES = 0.5
_NEW_TERMS_BESIDE_FIGURES = 2
_MOST_QUOTES = 3
_MOST_ITEMS = 20
_MOST_FIGURES = 40
_HOLDERS_EXAMINED = 6
_REPEATS = {"#2": "a second", "#3": "a third", "#4": "a fourth", "#5": "a fifth"}
_LATIN = {"English", "Italian", "Spanish", "Portuguese", "French", "German", "Dutch"}


class Trial:
    def __init__(self, text: str, claim: Facts, quotes: Sequence[Quote], sources: Sequence[Source]) -> None:
        self._text = text
        self._claim = claim
        self._quotes = quotes
        self._sources = sources
        self._chosen: list[Quote] = []
        # What the evidence implies but does not print, such as which year "the year before" was.
        self._implied: set[str] = set()
        self._placed: list[tuple[Quote, Mention]] = []

    def support(self) -> list[Quote]:
        claim = self._claim
        if (
            len(claim.amounts) > _MOST_FIGURES
            or len(claim.times) > _MOST_FIGURES
            or defies_its_figures(claim.amounts)
        ):
            return []
        # Beside an amount, a year says which amount is meant, and may stand in a header or a title.
        values = [*claim.amounts, *(m for m in claim.times if m.token.dates or not claim.amounts)]
        unplaced = [value for value in values if not self._place(value)]
        if not all(
            self._qualifies(value) or self._is_given(value) or self._is_a_repeat(value) for value in unplaced
        ):
            return []
        is_exact = bool(self._chosen)
        self._cover_the_words()
        if not self._chosen or not self._knows_the_names():
            return []
        is_exact = is_exact or any(claim.codes & quote.facts.codes for quote in self._chosen)
        if any(quote.result for quote in self._chosen):
            return self._chosen
        if (
            not self._has_the_terms(is_exact)
            or self._shares_only_a_name(values)
            or shares_only_a_subject(claim, self._chosen)
        ):
            return self._chosen if is_exact and self._is_translated else []
        first = self._chosen[0]
        passage = self._beside(first)
        if (
            self._is_contradicted(passage)
            or self._swaps_a_name(passage)
            or self._takes_another_cell(passage)
            or says_it_of_another(claim, self._chosen, passage, first.source.label_keys)
        ):
            return []
        return [*self._chosen, *antecedents(claim, self._chosen)]

    def _is_contradicted(self, passage: Sequence[Quote]) -> bool:
        """A denial elsewhere in the passage counts too, and is quoted if the claim repeats it."""
        claimed = self._claim.clauses
        stated = [clause for quote in self._chosen for clause in quote.clauses]
        if self._placed or not (denial := denial_of(self._claim, self._chosen, passage)):
            return contradicted(claimed, stated)
        self._chosen.append(denial)
        return contradicted(claimed, denial.clauses) or (
            len(claimed) > 1 and contradicted(claimed, [*stated, *denial.clauses])
        )

    @cached_property
    def _related(self) -> list[Source]:
        """A figure belongs to the document that states it, and another's names don't lend it a subject."""
        if any(quote.result for quote in self._chosen):
            return list(self._sources)
        holders = [quote for quote in self._chosen if self._claim.keys & {m.token.key for m in quote.amounts}]
        origins = {quote.source.evidence.document_id for quote in holders or self._chosen}
        return [source for source in self._sources if source.evidence.document_id in origins]

    @cached_property
    def _is_translated(self) -> bool:
        return self._language != self._chosen[0].source.language

    @cached_property
    def _language(self) -> str:
        return likely_language(self._text)

    def _place(self, claimed: Mention) -> bool:
        """Finds where the figure stands, with nothing against it."""
        holders = list(self._holders(claimed))
        holders.sort(
            key=lambda holder: (
                bool(holder[0].result),
                -fit(claimed, holder[1]),
                holder[0] not in self._chosen,
            )
        )
        for quote, stated in holders[:_HOLDERS_EXAMINED]:
            if conflicts(claimed, stated) or (
                quote.row and moves_the_wrong_way(claimed, stated, quote.amounts)
            ):
                continue
            if quote.result:
                # An operand alone says nothing of what it is.
                stands = any(quote.holds(amount, quote.result) for amount in self._claim.amounts)
            else:
                stands = self._is_about(claimed, stated, quote) and not self._has_rival(
                    claimed, stated, quote
                )
            if stands:
                self._placed.append((quote, stated))
                self._implied |= {key for key, weight in stated.weights.items() if weight} | {
                    claimed.token.key
                }
                self._chosen += [quote] * (quote not in self._chosen)
                return True
        return False

    def _qualifies(self, claimed: Mention) -> bool:
        """Whether it only says which figure is meant, as the 65 of "37% of those over 65" does."""
        return any(
            quote is holder and stated.token.key in placed.own and not conflicts(claimed, stated)
            for holder, stated in self._holders(claimed)
            if not stated.is_cell and not (stated.figure and stated.figure.unit)
            for quote, placed in self._placed
            if placed.is_cell or (placed.figure and placed.figure.unit)
        )

    def _is_a_repeat(self, claimed: Mention) -> bool:
        """Someone who is late "three times" has been late "a third" time."""
        following = [token.text for token in self._claim.tokens[claimed.place + 1 : claimed.place + 2]]
        repeat = _REPEATS.get(claimed.token.key) if following == ["times"] else None
        return any(repeat and f" {repeat} " in f" {quote.flat.lower()}" for quote, _ in self._placed)

    def _holders(self, claimed: Mention) -> Iterator[tuple[Quote, Mention]]:
        token = claimed.token
        for quote in self._quotes:
            if token.kind == "figure":
                # A count can look like a year.
                found = [m for m in quote.amounts if quote.holds(claimed, m)]
                if not found and token.key[1:] in quote.facts.years:
                    found = [m for m in quote.times if m.token.key == token.key[1:]]
            elif token.dates:
                found = [m for m in quote.times if within(token.dates, m.token.dates)]
            else:
                found = [
                    m for m in quote.times if token.key in (m.token.key, *(str(d[0]) for d in m.token.dates))
                ]
                found += [m for m in quote.amounts if m.token.key == f"#{token.key}"]
            yield from ((quote, mention) for mention in found)

    def _is_about(self, claimed: Mention, stated: Mention, quote: Quote) -> bool:
        """The same number somewhere else, such as inside a standard's name, proves nothing."""
        terms = self._claim.terms
        if not terms or not stated.weights.keys().isdisjoint(terms | self._claim.codes):
            return True
        if claimed.token.dates or (
            claimed.figure and stated.figure and claimed.figure.unit and stated.figure.unit
        ):
            return True
        if terms & (
            quote.source.label_keys if quote.row else set() if quote.facts.terms else quote.source.keys
        ):
            return True
        return len(claimed.token.key) > 3 and self._language != quote.source.language

    def _has_rival(self, claimed: Mention, stated: Mention, holder: Quote) -> bool:
        """Whether the claim's words describe another figure of the same page better."""
        is_amount = stated.token.kind == "figure"
        for quote in self._beside(holder):
            for rival in quote.amounts if is_amount else quote.times:
                if rival.token.key == stated.token.key and rival.token.dates == stated.token.dates:
                    continue
                # The two ends of a range, or a figure and its conversion, are described together.
                if rival.token.key in stated.own and quote is holder:
                    continue
                if fits_better(claimed, rival, stated, quote is holder, holder.source.label_keys):
                    return True
                if writes_out_the_subject(self._claim, quote, holder) and fits_as_well(
                    claimed, rival, stated
                ):
                    return True
        return False

    def _beside(self, holder: Quote) -> list[Quote]:
        own = holder.source.evidence
        return [
            quote
            for quote in self._quotes
            if (other := quote.source.evidence) is own
            or (
                own.document_id
                and (other.document_id, other.page, other.context) == (own.document_id, own.page, own.context)
            )
        ]

    def _is_given(self, claimed: Mention) -> bool:
        """Whether it stands in a title or a column's header, and so only says what the claim is about."""
        return any(
            _is_same(claimed.token, given)
            for source in dict.fromkeys(quote.source for quote in self._quotes)
            for heading in source.headings
            for given in tokens_of(heading)
        )

    def _cover_the_words(self) -> None:
        """Adds the fewest statements that hold the claim's codes and terms."""
        claim = self._claim
        codes, missing = set(claim.codes), set(claim.terms)

        def gain(quote: Quote) -> int:
            return 3 * len(codes & quote.facts.codes) + len(missing & quote.facts.keys)

        def rank(quote: Quote) -> tuple[int, int, bool, int]:
            return gain(quote), len(claim.keys & quote.facts.keys), not quote.leans_on, -len(quote.text)

        # A sentence may run through a list, of which each item is a statement.
        items = min(self._text.count(", "), _MOST_ITEMS)
        for index in range(len(self._chosen) + _MOST_QUOTES + len(codes) + items):
            if index == len(self._chosen):
                best = max(self._quotes, key=rank, default=None) if codes or missing else None
                is_item = items and best and best.facts.terms <= claim.keys
                says_something = not all(only_names(claim, quote) for quote in self._chosen)
                if best is None or gain(best) < (2 if says_something and not is_item else 1):
                    return
                self._chosen.append(best)
            codes -= self._chosen[index].facts.codes
            missing -= self._chosen[index].facts.keys

    def _knows_the_names(self) -> bool:
        """A document names its subject once. Its other passages then say "it" or nothing at all."""
        quoted = self._implied.union(*(q.facts.keys for q in self._chosen if q.source in self._related))
        return all(
            any(source.mentions(token) for source in self._related)
            or (token.kind == "name" and self._may_be_no_name(index))
            for index, token in enumerate(self._claim.tokens)
            if token.kind in ("name", "code", "year", "reference") and token.key not in quoted
        )

    def _may_be_no_name(self, index: int) -> bool:
        token, *rest = self._claim.tokens[index : index + 2]
        if (
            token.opens
            and rest
            and (rest[0].kind == "word" or rest[0].text == "-")
            and not rest[0].text.endswith(("ed", "s"))
        ):
            return True
        if not self._is_translated:
            return False
        # German gives every noun a capital, and another script spells every name differently.
        if (
            token.opens
            or self._language == "German"
            or not {self._language, self._chosen[0].source.language} <= _LATIN
        ):
            return True
        return any(token.text[:4] in source.folded for source in self._related)

    def _has_the_terms(self, is_exact: bool) -> bool:
        terms = self._claim.terms
        quoted = frozenset().union(*(quote.facts.keys for quote in self._chosen))
        absent = terms - quoted
        if absent:
            absent = absent.difference(
                *(quote.source.keys for quote in self._chosen if quote.source in self._related)
            )
        elsewhere = {
            term for term in absent if any(term[:3] in s.folded and term in s.keys for s in self._related)
        }
        new = len(absent) - len(elsewhere) / 2
        if is_exact:
            return new <= max(
                _NEW_TERMS_BESIDE_FIGURES + (len(terms & quoted) > 1),
                len(terms) * (1 - _SHARE_OF_TERMS_BESIDE_FIGURES),
            )
        words = {token.key for token in self._claim.tokens if token.kind == "word"} & terms
        return new <= len(terms) * (1 - _SHARE_OF_TERMS) and len(terms & quoted) >= len(words) / 2

    def _shares_only_a_name(self, values: Sequence[Mention]) -> bool:
        """The figure in "Python 3.15" says what the claim is about, and bears out nothing that is said of it."""
        tokens = self._claim.tokens
        in_names = [token for before, token in pairwise(tokens) if before.kind == "name"]
        if not values or not all(m.token in in_names and m.figure and not m.figure.unit for m in values):
            return False
        # Not the "de" of "Tour de France".
        said = {
            token.key for token in tokens if token.kind == "word" and len(token.text) > 2
        } & self._claim.terms
        return len(said) > 1 and all(said.isdisjoint(source.keys) for source in self._related)

    def _swaps_a_name(self, passage: Sequence[Quote]) -> bool:
        if not any(clause.entities for clause in self._claim.clauses):
            return False
        first = self._chosen[0]
        beside = dict.fromkeys([*self._chosen, *passage])
        stated = [clause for quote in beside for clause in quote.clauses]
        sentences = [Clause(quote.facts.tokens) for quote in beside if not quote.row]
        subjects = first.source.label_keys
        return has_swapped_name(self._claim.clauses, stated, subjects) or (
            len(self._chosen) > 1
            and not first.row
            and has_swapped_name([Clause(self._claim.tokens)], sentences, subjects)
        )

    def _takes_another_cell(self, passage: Sequence[Quote]) -> bool:
        """For cells of words, as `_has_rival` is for cells of figures."""
        if self._claim.amounts or not self._chosen[0].row:
            return False
        keys = self._claim.keys
        cells = [
            (
                len(keys & {t.key for t in (*tokens_of(quote.row.label), *tokens_of(column))}),
                bool(said & keys),
            )
            for quote in passage
            if quote.row and (quote.row.cells[0][0] or len(quote.row.cells) == 1)
            for column, cell in quote.row.cells
            if (said := {token.key for token in tokens_of(cell) if token.key})
        ]
        taken = max((score for score, is_said in cells if is_said), default=None)
        return taken is not None and any(score > taken for score, _ in cells)


def _is_same(claimed: Token, given: Token) -> bool:
    if claimed.dates:
        # One "June 30," heads the columns of several years.
        return within(tuple((0, month, day) for _, month, day in claimed.dates), given.dates)
    units = {figure.unit for figure in (claimed.figure, given.figure) if figure and figure.unit}
    return claimed.key == given.key and len(units) < 2
