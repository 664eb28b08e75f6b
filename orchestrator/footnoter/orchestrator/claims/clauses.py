"""Compares a claim with its quotes clause by clause, for negations, opposites and swapped names."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from footnoter.orchestrator.claims.tokens import LOWER, UPPER, Token
from footnoter.orchestrator.claims.vocabulary import OPPOSITES, OPTIONAL, PARTIES, key_of

_FIRM_BREAKS = frozenset(
    {";", "but", "while", "whereas", "although", "though", "because", "unless", "however"}
)
_LOOSE_BREAKS = frozenset({",", "and", "which", "who", "if", "when", "so", "until", "(", ")"})
# These deny only the words that follow them.
_NARROW_NEGATIONS = frozenset({"without", "excluding", "except", "non"})
_CONDITIONS = frozenset({"unless", "until", "without", "except"})
_PREPOSITIONS = frozenset(
    {"in", "at", "from", "to", "of", "on", "for", "with", "near", "into", "under", "than"}
)
_PASSED_OVER = frozenset({"the", "a", "an", "dr", "mr", "ms", "mrs", "professor", "-", ",", "and"})
_MODALS = frozenset({"can", "may", "must", "shall", "should", "will"})
_FREE = key_of("free")


@dataclass(frozen=True, eq=False)
class Clause:
    tokens: Sequence[Token]
    is_cell: bool = False
    # The words of its sentence's subject.
    topic: frozenset[str] = frozenset()

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(token.key for token in self.tokens if token.key and token.kind != "bound")

    @cached_property
    def negated(self) -> bool:
        return any(token.kind == "not" and token.text not in _NARROW_NEGATIONS for token in self.tokens)

    @cached_property
    def denied(self) -> frozenset[str]:
        """What follows "without" or "except"."""
        return frozenset(
            after.key
            for index, token in enumerate(self.tokens)
            if token.text in _NARROW_NEGATIONS
            for after in takewhile(
                lambda token: token.text != ",",
                self.tokens[index + 1 : index + (3 if token.text == "non" else 4)],
            )
        ) - {""}

    @cached_property
    def subject(self) -> str:
        """The name that it opens with, unless that is acted on "by" another."""
        named = [token for token in self.tokens if token.key or token.is_verb]
        passive = any(
            token.text in ("was", "were", "is", "are", "be", "than") for token in self.tokens
        ) or any(one.text == "by" and other.kind != "figure" for one, other in pairwise(self.tokens))
        return named[0].key if named and not (passive or self.is_cell) and self.role_of(named[0].key) else ""

    def role_of(self, key: str) -> str:
        return next((role for keys, role in self.entities if key in keys), "")

    @cached_property
    def bounds(self) -> frozenset[str]:
        return frozenset(token.key for token in self.tokens if token.kind == "bound")

    @cached_property
    def entities(self) -> list[tuple[set[str], str]]:
        """The words of each name, list of names or code, with the part that it plays."""
        found: list[tuple[set[str], str]] = []
        role, is_open = "actor", False
        for token in self.tokens:
            if token.kind == "code":
                found.append(({token.key}, "code"))
                is_open = False
            elif token.kind == "name" or token.key in PARTIES:
                found += [(set(), role)] * (not is_open)
                found[-1][0].add(token.key)
                is_open = True
            elif token.text not in _PASSED_OVER:
                role, is_open = "place" if token.text in _PREPOSITIONS else "actor", False
        return found


def clauses_of(tokens: Sequence[Token], topic: frozenset[str]) -> list[Clause]:
    """A list, as in "not for oil, petrol and diesel", stays with its verb."""
    clauses: list[list[Token]] = []
    complete = False
    for piece in _pieces(tokens):
        stands = _stands_alone(piece)
        if not clauses or piece[0].text in _FIRM_BREAKS or (complete and stands):
            clauses.append(piece)
            complete = stands
        else:
            clauses[-1] += piece
            complete = complete or stands
    return [
        Clause([*_left_out(clauses, index, topic), *clause], topic=topic)
        for index, clause in enumerate(clauses)
    ]


def _stands_alone(piece: Sequence[Token]) -> bool:
    if piece[0].text in ("if", "when", "until"):
        # A condition belongs to what it is a condition of, unless it has a "not" of its own.
        return any(token.kind == "not" for token in piece)
    # As in "…, and fuel by Petronor".
    for index, token in enumerate(piece[:8]):
        if (
            token.text in ("by", "in", "from")
            and any(t.kind == "word" for t in piece[:index])
            and any(t.kind == "name" for t in piece[index : index + 3])
        ):
            return True
    return any(token.is_verb for token in piece) or sum(bool(token.key) for token in piece) > 2


def _left_out(clauses: Sequence[Sequence[Token]], index: int, topic: frozenset[str]) -> list[Token]:
    """The subject of "…, but has no path" or of "…, which is free"."""
    opening = list(takewhile(lambda token: not token.key or token.is_verb, clauses[index]))
    if index and any(token.text in ("which", "who") for token in opening):
        return [token for token in clauses[index - 1][-4:] if token.kind in ("word", "name")][-2:]
    if index and topic and [token.text for token in opening if token.text != ","] == ["but", "not"]:
        # "…, but not glass" leaves out the verb too.
        place = max((n for n, token in enumerate(clauses[0]) if token.key in topic), default=0)
        first = [token for token in clauses[0] if token.text not in _MODALS]
        return [token for token in first[: place + 2] if token.key]
    is_second_verb = len(opening) == 1 and any(token.text == "by" for token in clauses[index][:4])
    if index and (is_second_verb or any(token.is_verb and token.text != "no" for token in opening)):
        return [token for token in clauses[0][:4] if token.kind in ("word", "name", "code")][:2]
    return []


def _pieces(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    piece: list[Token] = []
    for token in tokens:
        if (
            piece
            and piece[-1].text not in ("of", "and")
            and (token.text in _FIRM_BREAKS or token.text in _LOOSE_BREAKS)
        ):
            yield piece
            piece = []
        piece.append(token)
    if piece:
        yield piece


def closest(
    clause: Clause, stated: Sequence[Clause], ignored: Collection[str] = ()
) -> tuple[list[Clause], float]:
    """The stated clauses that share the most with it, and how much. Its first words break a tie."""
    ranks = {token.key: n for n, token in reversed(list(enumerate(clause.tokens)))}
    worth = {key: 1 + 0.1 / (1 + ranks[key]) for key in sorted(clause.keys.difference(ignored))}
    scores = [sum(value for key, value in worth.items() if key in other.keys) for other in stated]
    best = max(scores, default=0)
    return [other for other, score in zip(stated, scores, strict=True) if score == best > 0], best


def contradicted(claim: Sequence[Clause], stated: Sequence[Clause]) -> bool:
    """Whether some clause reverses the one that it rests on."""
    said = {token.text for clause in claim for token in clause.tokens}
    written = {token.text for clause in stated for token in clause.tokens}
    # "Only with a permit" and "not without a permit" agree.
    if ("only" in said and written & _CONDITIONS) or ("only" in written and said & _CONDITIONS):
        return False
    claimed = frozenset().union(*(clause.keys for clause in claim))
    matches = [(clause, *closest(clause, _telling(clause, stated))) for clause in claim]
    strongest = max((score for _, _, score in matches), default=0)
    for clause, others, score in matches:
        if (
            clause.negated
            and not others
            and not any(
                other.negated or other.denied or other.bounds or _FREE in other.keys for other in stated
            )
        ):
            return True
        if (
            others
            and score >= min(2, strongest)
            and not any(_agrees(clause, other, claimed) for other in others)
        ):
            return True
    return False


def _telling(clause: Clause, stated: Sequence[Clause]) -> Sequence[Clause]:
    """Without those that share only a subject with it, which neither agree nor disagree."""
    shared = {
        other: keys for other in stated if (keys := (other.keys & clause.keys) - other.topic - OPTIONAL)
    }
    return [other for other in shared if other.negated or shared[other] - clause.topic] or [*shared] or stated


def _agrees(claim: Clause, stated: Clause, claimed: Collection[str]) -> bool:
    for key in claim.keys - stated.keys:
        if any(opposite in stated.keys and opposite not in claimed for opposite in OPPOSITES.get(key, ())):
            # "Not open" is "closed".
            return claim.negated != stated.negated
    if _trade_places(claim, stated):
        return False
    denies = claim.negated or bool(
        claim.denied & stated.keys
        and not stated.denied
        and all(token.text != "unless" for token in stated.tokens)
    )
    denied = stated.negated or bool(stated.denied & claim.keys and not claim.denied)
    if (denies and _FREE in stated.keys - claim.keys) or (denied and _FREE in claim.keys - stated.keys):
        return True
    # "Not above 40" is "at most 40".
    if {claim.bounds, stated.bounds} == {frozenset({UPPER}), frozenset({LOWER})}:
        is_of_another_figure = any(key[0] == "#" for key in claim.keys - stated.keys)
        return denies != denied or is_of_another_figure
    limit, plain = (stated, claim) if denied else (claim, stated)
    # "The minimum is 8" may stand for "never below 8 or above 30".
    return denies == denied or (len(limit.bounds) == 2 and len(plain.bounds) == 1)


def _trade_places(claim: Clause, stated: Clause) -> bool:
    """As in "Ann pays Bob" for "Bob pays Ann"."""
    one, other = claim.subject, stated.subject
    if not one or not other or any({one, other} <= keys for keys, _ in claim.entities):
        return False
    return stated.role_of(one) == claim.role_of(other) != ""


def has_swapped_name(claim: Sequence[Clause], stated: Sequence[Clause], subjects: Collection[str]) -> bool:
    """Whether the evidence says this of someone else. `subjects` are what the whole document is about."""
    claimed = frozenset().union(*(clause.keys for clause in claim))
    for clause in claim:
        doubtful = {token.key for token in clause.tokens if token.opens}
        for name, role in clause.entities:
            ignored = name | OPTIONAL
            others, there = closest(clause, stated, ignored)
            if not any(
                its == role and not keys <= claimed and keys.isdisjoint(claimed - name)
                for other in others
                for keys, its in other.entities
            ):
                continue
            for key in name.difference(subjects):
                naming = [other for other in stated if key in other.keys]
                if (naming or key not in doubtful) and int(there) > int(closest(clause, naming, ignored)[1]):
                    return True
    return False
