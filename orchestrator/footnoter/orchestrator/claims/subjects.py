"""Finds what an English sentence is about, from the order of its words. In doubt it finds less, or nothing."""

from collections.abc import Sequence
from itertools import pairwise

from footnoter.core.words import STOP_WORDS
from footnoter.orchestrator.claims.tokens import Token
from footnoter.orchestrator.claims.vocabulary import key_of, keys_of

PEOPLE = frozenset({"he", "she", "his", "her"})
# A text goes on with these for something that it has already named.
STAND_INS = keys_of(
    """appliance approach building business company device drug firm group item machine method model organisation
    product programme project scheme service site study system tool unit vehicle vessel"""
)

_LONGEST_SUBJECT = 5
_LONGEST_OPENING = 10
_OPENS_A_PHRASE = frozenset(
    """in on at for after before during since from by with under if when once although however also
    today now then overall meanwhile unlike""".split()  # noqa: SIM905
)
_DETERMINERS = frozenset({"the", "a", "an", "our", "your", "each", "every", "all", "dr", "mr", "ms", "mrs"})
_PLURALS = frozenset({"they", "their", "these"})
_PRONOUNS = PEOPLE | _PLURALS | {"it", "its", "this"}
# The "it" of "It is forbidden to smoke" stands for nothing earlier.
_IMPERSONAL = frozenset(
    """advisable advised best compulsory dangerous essential forbidden illegal important impossible mandatory
    necessary normal offence permitted possible prohibited recommended responsibility safe unsafe""".split()  # noqa: SIM905
)
_ADVERBS = frozenset({"also", "then", "now", "still", "only", "often", "usually", "always"})
_NOT_PLURAL = ("ss", "us", "is")


def subject_of(tokens: Sequence[Token]) -> Sequence[Token]:
    """The words before the verb, as in "(In winter, the) rack oven (is closed)"."""
    start = _opening(tokens)
    while start < len(tokens) and tokens[start].text in _DETERMINERS | {"this", "these"}:
        start += 1
    run: list[Token] = []
    for token, after in pairwise(tokens[start : start + _LONGEST_SUBJECT + 2]):
        if token.text == "-" and run:
            continue
        if token.text == "of" or (run and _follows_a_subject(token)):
            return run
        if token.kind not in ("word", "name", "code"):
            if token.kind == "filler" and not token.text.isalpha():
                return ()
            # "The firm sold the plant" has no sign of a verb but what follows it.
            return run[:-1] if run and run[-1].kind == "word" else run
        if _is_plural(token) and after.kind != "name":
            return [*run, token] if not run or (_follows_a_subject(after) and after.kind != "not") else run
        if _is_plural(token) and run:
            return run
        run.append(token)
    return ()


def pronoun_in(tokens: Sequence[Token]) -> int | None:
    """Where the sentence's subject stands, if it is "it", "her", "these…" or the like."""
    place = _opening(tokens)
    if place >= len(tokens) or tokens[place].text not in _PRONOUNS or tokens[place].kind != "filler":
        return None
    rest = [token.text for token in tokens[place + 1 : place + 6]]
    if tokens[place].text == "it" and (
        "that" in rest[:4]
        or ({"is", "was", "be"} & {*rest[:3]} and _IMPERSONAL & {*rest[:4]} and "to" in rest)
    ):
        return None
    return place


def stand_in_in(tokens: Sequence[Token]) -> int | None:
    """Where the sentence's subject stands, if it is "the company" or the like."""
    place = _opening(tokens)
    opening = [token.text for token in tokens[place : place + 2]]
    is_a_stand_in = len(opening) == 2 and opening[0] == "the" and key_of(opening[1]) in STAND_INS
    return place if is_a_stand_in and len(subject_of(tokens)) < 2 else None


def is_a_name(subject: Sequence[Token]) -> bool:
    return any(token.kind == "name" for token in subject)


def meant_by(tokens: Sequence[Token], place: int, earlier: Sequence[Token]) -> Sequence[Token]:
    """The subject of the sentence before, if the pronoun at `place` can stand for it."""
    pronoun, subject = tokens[place].text, subject_of(earlier)
    if not subject or pronoun == "the":
        return subject
    if pronoun in PEOPLE:
        return subject if subject[-1].kind == "name" else ()
    after = earlier[earlier.index(subject[-1]) + 1]
    if pronoun in _PLURALS and _is_plural(after) and not _is_plural(subject[-1]):
        # Only now is it known that the "capsules" of "Lumera capsules treat…" is no verb.
        subject = [*subject, after]
    following = tokens[min(place + 1, len(tokens) - 1)]
    if pronoun == "this" or (pronoun == "these" and not following.is_verb):
        # Alone, "this" is mostly all that was just said.
        if following.key == subject[-1].key:
            return subject[:-1]
        return subject if following.kind == "word" and is_a_name(subject) else ()
    return subject if _is_plural(subject[-1]) == (pronoun in _PLURALS) else ()


def _opening(tokens: Sequence[Token]) -> int:
    """The length of a phrase before the subject, such as "In winter," or "A nurse by training,"."""
    comma = next((n for n, token in enumerate(tokens[:-1][:_LONGEST_OPENING]) if token.text == ","), None)
    if comma is None:
        return 0
    has_no_verb = not any(token.is_verb or _is_plural(token) for token in tokens[1:comma])
    is_a_phrase = tokens[0].text in _OPENS_A_PHRASE or (has_no_verb and tokens[comma + 1].text in _PRONOUNS)
    return comma + 1 if is_a_phrase else 0


def _follows_a_subject(token: Token) -> bool:
    """Verbs such as "includes" have no key, and are not stop words either."""
    is_plain_verb = token.kind == "filler" and token.text.isalpha() and token.text not in STOP_WORDS
    return token.is_verb or is_plain_verb or token.text in _ADVERBS


def _is_plural(token: Token) -> bool:
    """Or a verb in the singular, which looks the same."""
    return token.kind == "word" and token.text.endswith("s") and not token.text.endswith(_NOT_PLURAL)
