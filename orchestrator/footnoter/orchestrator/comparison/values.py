"""The amounts and codes of a piece of text, and the words that are left."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from footnoter.orchestrator.comparison.amounts import Amount, amounts_in
from footnoter.orchestrator.comparison.codes import UNCOMPARED, Code, codes_in

_PERIOD = re.compile(
    r"(?:\b(?:per|each|an?) |/ ?)(hour|day|night|week|month|year|annum|serving|portion|person|user)\b"
    r"|\b(hour|dai|week|month|year|annual)(?:ly|(?<=annual))\b|\bper (?!unit|item|piece|the|an?\b)([a-z]+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Values:
    amounts: list[Amount]
    codes: list[Code]
    # The text with its values blanked out, so that positions still hold.
    rest: str
    # As in "per month" or "annual".
    period: str

    def __bool__(self) -> bool:
        return bool(self.amounts or self.codes)

    @property
    def spans(self) -> list[tuple[int, int]]:
        return sorted([(a.start, a.end) for a in self.amounts] + [(c.start, c.end) for c in self.codes])


def values_in(text: str, start: int = 0) -> Values:
    """Amounts before `start` belong to a label, such as "Noise at 1 m", and stay words."""
    every_code = codes_in(text)
    codes = [code for code in every_code if code.family not in UNCOMPARED]
    without_codes = _blanked(text, [(code.start, code.end) for code in every_code], "_")
    amounts = amounts_in(re.sub(r"\d", "_", without_codes[:start]) + without_codes[start:])
    # "One" is more often a pronoun, and a bare year is no count.
    amounts = [
        a for a in amounts if a.unit or not re.fullmatch(r"[Oo]ne|(?:19|20)\d\d", text[a.start : a.end])
    ]
    rest = _blanked(text, [(a.start, a.end) for a in amounts] + [(c.start, c.end) for c in codes])
    period = ""
    if found := _PERIOD.search(rest):
        period = (found[1] or found[2] or found[3]).lower()
        period = {"annum": "year", "annual": "year", "dai": "day", "portion": "serving"}.get(period, period)
        rest = _blanked(rest, [found.span()]) if amounts else rest
    return Values(amounts, codes, rest, period)


def _blanked(text: str, spans: Iterable[tuple[int, int]], filler: str = " ") -> str:
    for start, end in spans:
        text = text[:start] + filler * (end - start) + text[end:]
    return text
