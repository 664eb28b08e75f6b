"""Decides whether two figures are the same amount, and whether a claim took the right one."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import pairwise

from footnoter.core.units import MONEY, converted, dimension_of
from footnoter.orchestrator.claims.mentions import EARLIER, Mention
from footnoter.orchestrator.claims.tokens import LOWER, UPPER
from footnoter.orchestrator.claims.vocabulary import FALL, OPPOSITES, OPTIONAL, RISE, TOTAL, keys_of

_BELOW_ZERO = keys_of("fall loss deficit outflow negative lower less zero") | {UPPER}
_ABOVE_ZERO = keys_of("income gain surplus inflow")
_GREATEST = keys_of("largest highest longest heaviest fastest")
_LEAST = keys_of("smallest lowest shortest lightest slowest")
_CHANGE = keys_of("change rise fall variance")
_DOTTED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])")
# What a claim's word counts for when it stands beside another of the claim's figures.
_ELSEWHERE = 0.25


def same_amount(claimed: Mention, stated: Mention, scale: int, currency: str | None, is_result: bool) -> bool:
    """`scale` and `currency` are those of the stated figure's table. A calculator's result may be rounded."""
    one, other = claimed.figure, stated.figure
    if one is None or other is None or (claimed.per and stated.per and claimed.per != stated.per):
        return False
    unit = other.unit or (currency if one.unit in MONEY and stated.is_cell else None)
    if one.unit and not unit and not is_result and not _may_be_in(one.unit, claimed, stated, scale):
        return False
    values = [other.value]
    if other.scale == 1 and scale > 1 and unit != "%":
        values = [other.value * scale, *values[: one.scale == 1 or not stated.is_cell]]
    if _DOTTED_THOUSANDS.search(stated.token.text) and not _DOTTED_THOUSANDS.search(claimed.token.text):
        values += [value * 1000 for value in values]
    if is_result and not unit:
        values += (
            [other.value * 100]
            if one.unit == "%"
            else [other.value * 1000**n for n in (1, 2, 3) if one.scale > 1]
        )
    is_converted = bool(one.unit and unit and one.unit != unit)
    if one.unit and unit and is_converted:
        values = [found for value in values if (found := converted(value, unit, one.unit)) is not None]
    return any(
        _is_rounding(claimed, abs(value), is_converted, is_result) and _same_sign(claimed, stated, value)
        for value in values
    )


def _may_be_in(unit: str, claimed: Mention, stated: Mention, scale: int) -> bool:
    """Whether a bare number can be read in that unit. "12 stores" are not "12%"."""
    if dimension_of(unit) == unit:
        return True
    return (
        unit in MONEY
        if scale > 1 and stated.is_cell
        else not stated.counts or stated.counts in claimed.weights or unit != "%"
    )


def _is_rounding(claimed: Mention, value: Decimal, is_converted: bool, is_result: bool) -> bool:
    assert claimed.figure is not None
    number, scale = abs(claimed.figure.number), claimed.figure.scale
    gap = value - number * scale
    if not gap or not number:
        return not gap
    _, digits, exponent = (number.normalize() if claimed.hedged and number % 1 == 0 else number).as_tuple()
    step = Decimal(10) ** int(exponent) * scale
    if claimed.hedged or is_result:
        return abs(gap) <= min(step / 2, value / 10)
    # "$1.2 billion" is a fair rounding of 1,234 million, but "13 kg" is not what "12.8 kg" says.
    return len(digits) > 1 and abs(gap) <= step / 2 and (is_converted or scale > 1 or int(exponent) < 0)


def _same_sign(claimed: Mention, stated: Mention, value: Decimal) -> bool:
    assert claimed.figure is not None
    if claimed.figure.number < 0:
        return value < 0 or not _BELOW_ZERO.isdisjoint(stated.own)
    is_change = stated.is_cell and not _CHANGE.isdisjoint(stated.own)
    if value >= 0:
        return not (is_change and FALL in claimed.own and RISE not in claimed.own and FALL not in stated.own)
    if not _BELOW_ZERO.isdisjoint(claimed.weights):
        return True
    # Accounts put what was paid out in brackets.
    in_brackets = stated.token.figure is not None and stated.token.figure.number > 0
    gains = _ABOVE_ZERO & claimed.own and not keys_of("tax cost") & claimed.own
    return in_brackets and not gains and not (is_change and RISE in claimed.own)


def conflicts(claimed: Mention, stated: Mention) -> bool:
    """Whether they are of different years or models, or opposite limits, ends or directions."""
    if claimed.years and stated.years and not claimed.years & stated.years:
        return True
    families = {_family(code) for code in claimed.codes - stated.codes}
    if any(_family(code) in families for code in stated.codes - claimed.weights.keys()):
        return True
    negations_differ = claimed.negated != stated.negated
    if {claimed.role, stated.role} == {"from", "to"}:
        return True
    if {_bound(claimed, stated), _bound(stated, claimed)} == {UPPER, LOWER} and not negations_differ:
        return True
    return not negations_differ and any(
        opposite in stated.own and opposite not in claimed.own
        for key in claimed.own & OPPOSITES.keys()
        if stated.weights.get(key, 0) < 0.5
        for opposite in OPPOSITES[key]
    )


def _bound(mention: Mention, other: Mention) -> str:
    """The largest loan is the maximum loan."""
    own = mention.own - other.own
    return mention.bound or (UPPER if own & _GREATEST else LOWER if own & _LEAST else "")


def _family(code: str) -> str:
    """NX-300 and NX-450 are of one family."""
    return re.split(r"\d", code)[0]


def fit(claimed: Mention, stated: Mention, ignored: Collection[str] = ()) -> float:
    """How well the claim's words for its figure describe the stated one."""
    weights = stated.weights
    return sum(
        weights[key] * _worth(key) * (weight if weight > 0.5 else _ELSEWHERE * bool(weight))
        for key, weight in claimed.weights.items()
        if key in weights and key != claimed.token.key and key not in ignored
    )


def _worth(key: str) -> float:
    return 0.5 if key in OPTIONAL else 0.75 if key in (UPPER, LOWER) else 1


def fits_better(
    claimed: Mention, rival: Mention, stated: Mention, same_statement: bool, given: Collection[str]
) -> bool:
    """Whether the claim describes `rival`, though it gives the figure of `stated`. `given` holds for both."""
    if not _comparable(claimed, rival, stated) or conflicts(claimed, rival):
        return False
    # One figure is no reason to prefer the other.
    ignored = {rival.token.key, stated.token.key}
    if stated.is_cell and rival.is_cell:
        if TOTAL in rival.own and TOTAL not in claimed.own:
            ignored |= rival.own.intersection(given) - stated.own
        lead = fit(claimed, rival, ignored) - fit(claimed, stated, ignored)
        # "Total assets" is not the row "Total current assets".
        unsaid, rivals_unsaid = (
            mention.own - claimed.weights.keys() - OPTIONAL for mention in (stated, rival)
        )
        is_plainer = rivals_unsaid < unsaid and bool(rival.own & claimed.own)
        return lead > 0.2 or (lead > -0.2 and is_plainer)
    own_fit = fit(claimed, stated, ignored)
    lead = fit(claimed, rival, ignored) - own_fit
    if not same_statement:
        return lead > (0.55 if own_fit else 0.2)
    said = {key for key, weight in claimed.weights.items() if weight > 0.5}
    ours, theirs = stated.own - rival.own - ignored, rival.own - stated.own - ignored
    if claimed.years & rival.years and not stated.years and not theirs - OPTIONAL - EARLIER:
        return True
    if rival.subject in said & theirs and stated.subject in ours - said and stated.place < rival.place:
        return True
    if said & ours and stated.is_short and stated.place > rival.place:
        return False
    if claimed.years & stated.years and not rival.years and (said & ours or not ours - OPTIONAL):
        return False
    if said & theirs - OPTIONAL and ours:
        # Which of the two clauses the claim repeats more fully.
        return len(said & theirs) / len(theirs) > len(said & ours) / len(ours)
    return lead > (0.45 if ours or stated.place < rival.place else 0.8)


def fits_as_well(claimed: Mention, rival: Mention, stated: Mention) -> bool:
    ignored = {rival.token.key, stated.token.key}
    is_a_match = _comparable(claimed, rival, stated) and not conflicts(claimed, rival)
    return is_a_match and fit(claimed, rival, ignored) >= fit(claimed, stated, ignored)


def _comparable(claimed: Mention, rival: Mention, stated: Mention) -> bool:
    if stated.token.kind != "figure" or not (claimed.figure and rival.figure and stated.figure):
        return True
    if rival.is_cell and stated.is_cell and not (claimed.figure.unit and rival.figure.unit):
        return claimed.figure.unit != "%" or not stated.token.text.endswith("%")
    if claimed.per and rival.per and claimed.per != rival.per:
        return False
    if (
        not claimed.figure.unit
        and claimed.counts == stated.counts != ""
        and not rival.counts
        and not rival.is_short
    ):
        return False
    # A price per share is no rival to a sum in millions.
    if not rival.is_cell and stated.figure.scale > 1000 > abs(rival.figure.value):
        return False
    return dimension_of(rival.figure.unit) == dimension_of(claimed.figure.unit or stated.figure.unit)


def moves_the_wrong_way(claimed: Mention, stated: Mention, row: Sequence[Mention]) -> bool:
    """Whether the claim says "rose" of a cell that is below the year before's, or "fell" of one above it."""
    directions = claimed.own & {RISE, FALL}
    if len(directions) != 1 or len(stated.years) != 1 or claimed.role != "to" or not stated.figure:
        return False
    before = {str(int(year) - 1) for year in stated.years}
    for other in row:
        if other.figure and other.years == before and other.own == stated.own and other.figure.value > 0:
            # Over a longer stretch, the claim names where it started.
            is_last_step = not any(key.isdigit() and key < min(before) for key in claimed.weights)
            return is_last_step and (stated.figure.value > other.figure.value) != (RISE in directions)
    return False


def defies_its_figures(amounts: Sequence[Mention]) -> bool:
    """As "fell from 4 to 5" does."""
    for one, other in pairwise(amounts):
        start, end = (one, other) if one.role == "from" else (other, one)
        if (start.role, end.role) != ("from", "to") or not (start.figure and end.figure):
            continue
        directions = one.own & {RISE, FALL}
        is_plain = start.figure.unit == end.figure.unit and min(start.figure.value, end.figure.value) > 0
        if (
            is_plain
            and len(directions) == 1
            and (end.figure.value > start.figure.value) != (RISE in directions)
        ):
            return True
    return False
