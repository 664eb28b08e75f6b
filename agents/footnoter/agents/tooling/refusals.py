"""Separates what a request wants from what it turns down, has already, or can't be given."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from footnoter.agents.tooling import wording as wd
from footnoter.core.clauses import asks_to_know
from footnoter.core.payloads import payload_span
from footnoter.core.words import stem, words

_UNDOING = r"cancel\w*|refund|undo"
_ALTERING = r"(?:change|reschedule|postpone|move|amend|modify|delete|remove|rename)(?= (?:my|our|the|that|it|\S+\.\w))"
_NEGATED = re.compile(
    r"(?i)\b(?:don['’]?t|do not|(?:won|shan)['’]?t(?= (?:be )?(?:need|want|requir))|needn['’]?t|no need"
    rf"|without|skip|never|not|no|instead of|rather than|except|(?P<undo>{_UNDOING}))\b"
    r"(?! (?:more|later|less|forget|available))"
    rf"|^(?:(?:please|can you|could you|i need to|i want to) )*(?P<alter>{_ALTERING})"
)
_ONLY_INFORMS = re.compile(
    r"(?i)\b(?:already|(?<!for )(?<!book )(?:myself|ourselves)|not needed|(?:is|are) (?:sorted|booked|done))\b"
    r"|^(?:so )?(?:i|we)(?:['’]ve| have| had)?(?: just)? (?:booked|reserved|ordered|hired|rented|invited)\b"
)
# "I have no hotel yet" neither asks for one nor turns one down.
_LACKS = re.compile(
    r"(?i)(?:i|we)(?: still)?(?: have no|['’]ve (?:got )?no| (?:don['’]?t|do not) have(?! to))\b"
)


@dataclass
class Sifted:
    # Each clause with the part of it that is wanted.
    wanted: list[tuple[str, str]] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)
    # The clauses that ask to cancel or change something, when no tool can.
    impossible: list[str] = field(default_factory=list)


def sift(
    pieces: Sequence[str], patterns: Sequence[wd.Pattern], named_in: Callable[[str], Iterable[wd.Pattern]]
) -> Sifted:
    sifted = Sifted()
    wanted = sifted.wanted
    declining = False
    for clause in pieces:
        start, end = payload_span(clause) or (0, 0)
        asking = clause[:start] + " " * (end - start) + clause[end:]
        unquoted = wd.QUOTED.sub(lambda match: " " * len(match[0]), asking)
        negation = _NEGATED.search(unquoted)
        undoing = negation and (negation["undo"] or negation["alter"])
        if undoing and any(stem(undoing.lower()) in p.whole for p in patterns):
            # A server that can cancel is being asked to.
            negation = None
        # "Don't book a flight, hotel or car": the list goes on until a clause has a verb of its own.
        if _LACKS.match(clause) or (
            declining and not negation and len(clause.split()) < 5 and not _verbs(clause)
        ):
            continue
        declining = bool(negation and _verbs(clause[negation.end() :]) & wd.ACTING)
        if negation:
            before, (unwanted, _, rest) = clause[: negation.start()], clause[negation.end() :].partition(": ")
            named, acts = list(named_in(unwanted)), _verbs(unwanted) & wd.ACTING
            # "Don't book the flight" turns down booking. Searching may still be wanted.
            sifted.refused |= {p.name for p in named if p.verb not in wd.LOOKING or not acts}
            # "Don't book yet" names no tool, and so turns down all that book.
            sifted.refused |= {p.name for p in patterns if not named and p.verb in acts}
            is_an_order = negation["alter"] or negation[0].lower() in ("cancel", "undo")
            if is_an_order and named and not asks_to_know(clause):
                sifted.impossible.append(clause)
            leaves_out_a_detail = negation[0].lower() in ("without", "no") and any(named_in(before))
            if (_verbs(before) or leaves_out_a_detail) and not (undoing and before.endswith("to ")):
                wanted.append((clause, f"{before}{rest}"))
        elif _ONLY_INFORMS.search(unquoted):
            # In "flights and hotel are already booked", that holds for the flights too.
            while wanted and len(wanted[-1][0].split()) <= 2 and not _verbs(wanted[-1][0]):
                wanted.pop()
        else:
            wanted.append((clause, clause))
    return sifted


def _verbs(text: str) -> set[str]:
    return wd.topics(words(text)) & wd.VERBS
