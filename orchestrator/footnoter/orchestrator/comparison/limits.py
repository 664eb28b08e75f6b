"""Holds a stated amount against a required one."""

import re
from dataclasses import dataclass, replace
from math import isclose

from footnoter.core.results import Verdict
from footnoter.orchestrator.comparison.amounts import Amount
from footnoter.orchestrator.comparison.units import convert, kind_of

_ROUGH_SHARE = 0.1
_DAYS = {"month": (30, 31), "year": (365, 366)}
# What a product is built to take, so that more than the rule asks for is no fault.
_CAPABILITY = re.compile(
    r"\b(?:withstand|surviv|support|toler|endur|lasts?\b|load\b|capacity|capable|maximum|reach)",
    re.IGNORECASE,
)
_SPANS = re.compile(
    r"\b(?:operat|works?\b|function|withstand|support|cover|adjust|accept|measur|handl|tolerat|surviv|capable"
    r"|(?:rated|suitable|designed) for|at least (?:\S+ ){1,2}to )",
    re.IGNORECASE,
)
_DIFFERENCE = re.compile(r"\b(?:rise|differ|accura|deviat|drift|variat)|±", re.IGNORECASE)
_SUPPLY = ("V", "Hz")


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str


def compare_amounts(required: Amount, stated: Amount, rule: str, decimal_commas: bool = False) -> Ruling:
    """`rule` is the requirement's wording, which tells a range to stay within from one to cover."""
    if "unread" in (required.shape, stated.shape):
        return Ruling("unclear", "The figure is worded in a way that code can't compare.")
    if required.kind == "kelvin" and required.unit != stated.unit and _DIFFERENCE.search(rule):
        return Ruling("unclear", "A difference of temperatures is given in another unit.")
    readings = _in_unit(stated, required.unit)
    if not readings:
        return Ruling("unclear", "The units differ, and have no fixed rate.")
    rulings = [_compare(required, reading, rule) for reading in readings]
    if rulings[0].verdict != rulings[-1].verdict:
        return Ruling("unclear", "It depends on how the days are counted.")
    others = [1 - _ROUGH_SHARE, 1 + _ROUGH_SHARE] if stated.rough else []
    if stated.misreading > 1 or (decimal_commas and stated.misreading < 1):
        others.append(stated.misreading)
    for factor in others:
        other = _in_unit(replace(stated, low=stated.low * factor, high=stated.high * factor), required.unit)
        if _compare(required, other[0], rule).verdict != rulings[0].verdict:
            why = "is approximate, and near the limit" if stated.rough else "can be read in two ways"
            return Ruling("unclear", f"The stated figure {why}.")
    return Ruling(rulings[0].verdict, _conversion(stated, required.unit) + rulings[0].reason)


def _in_unit(amount: Amount, unit: str) -> list[Amount]:
    """One reading, or the shortest and the longest when a calendar is involved."""
    if amount.unit == unit:
        return [amount]
    rates = [1.0]
    source, target = amount.unit, unit
    if "workday" in (source, target):
        # A weekend may or may not fall within a few working days.
        days = max(1.0, min(abs(amount.low), abs(amount.high)))
        stretch = 7 / 5 + 2 / days
        rates = [1, stretch if source == "workday" else 1 / stretch]
        source, target = source.replace("workday", "day"), target.replace("workday", "day")
    elif (source in _DAYS) != (target in _DAYS) and kind_of(source) == kind_of(target):
        calendar = source if source in _DAYS else target
        mean = convert(1, calendar, "day") or 1
        spread = [days / mean for days in _DAYS[calendar]]
        rates = spread if source in _DAYS else [1 / rate for rate in spread]
    low, high = convert(amount.low, source, target), convert(amount.high, source, target)
    if low is None or high is None or amount.kind == "money":
        return []
    return [replace(amount, low=low * rate, high=high * rate, unit=unit) for rate in rates]


def _conversion(stated: Amount, unit: str) -> str:
    value = stated.high if stated.shape == "most" else stated.low
    converted = convert(value, stated.unit, unit)
    if stated.unit == unit or stated.shape in ("range", "tolerance") or converted is None:
        return ""
    return f"{_written(value, stated.unit)} is {_written(converted, unit)}. "


def _written(value: float, unit: str) -> str:
    name = {"degC": "°C", "degF": "°F", "percent": "%"}.get(unit, unit)
    name = name.replace("**2", "²").replace("**3", "³").replace("*", " ").replace("(", "").replace(")", "")
    name = re.sub(r"\bu(?=[gmA]\b)", "µ", name)
    number = f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.4g}"
    plural = "s" * (unit in ("day", "week", "month", "year", "mile") and number != "1")
    return f"{number} {name}{plural}"


def _below(a: float, b: float, or_equal: bool = False) -> bool:
    return or_equal if isclose(a, b, rel_tol=1e-9, abs_tol=1e-12) else a < b


def _within(inner: Amount, outer: Amount) -> bool:
    touching = not outer.strict or inner.strict
    return _below(outer.low, inner.low, touching or outer.shape == "most") and _below(
        inner.high, outer.high, touching or outer.shape == "least"
    )


def _compare(required: Amount, stated: Amount, rule: str) -> Ruling:
    capability = bool(_CAPABILITY.search(rule))
    if stated.rating and stated.shape == "most" and capability and required.shape != "most":
        stated = replace(stated, low=stated.high, shape="exact")
    if required.shape == "exact":
        return _against_one_value(required, stated, rule)
    if required.shape == "range" and _SPANS.search(rule) and stated.shape != "tolerance":
        if stated.shape == "range":
            if _within(required, stated):
                return Ruling("met", "Covers the required range.")
            if required.unit not in _SUPPLY or not _within(stated, required):
                return Ruling("not_met", "Does not cover the required range.")
        if required.unit not in _SUPPLY:
            return Ruling("unclear", "The rule asks for a whole range, and only one end or value is stated.")
    if _within(stated, required):
        within = {"least": "Reaches the minimum.", "most": "Within the limit."}
        return Ruling("met", within.get(required.shape, "Within the range."))
    touching = required.strict or stated.strict
    if _below(stated.high, required.low, touching):
        return Ruling(
            "not_met", "Below the minimum." if _below(stated.high, required.low) else "Not above it."
        )
    if _below(required.high, stated.low, touching):
        return Ruling("not_met", "Over the limit." if _below(required.high, stated.low) else "Not below it.")
    if stated.shape == required.shape and stated.shape in ("least", "most") and not stated.strict:
        return Ruling("not_met", "The document's own limit is looser.")
    return Ruling("unclear", "What is stated may fall on either side of the limit.")


def _against_one_value(required: Amount, stated: Amount, rule: str) -> Ruling:
    is_supply = required.unit in _SUPPLY
    if stated.shape in ("exact", "least", "most") and not stated.strict:
        value = stated.high if stated.shape == "most" else stated.low
        if isclose(value, required.low, rel_tol=1e-9) and stated.shape == "exact":
            return Ruling("met", "The same value.")
        if stated.shape == "exact" and not is_supply and not required.rough:
            if value > required.low > 0 and _CAPABILITY.search(rule):
                return Ruling("met", "More than is asked for.")
            if 0 <= value < required.low and _CAPABILITY.search(rule):
                return Ruling("not_met", "Less than is asked for.")
            if stated.unit != required.unit or not re.search(r"\b(?:(?:must|shall) be|exactly)\b", rule):
                return Ruling("unclear", "The values differ, and the rule gives no minimum or maximum.")
    if required.rough or (_within(required, stated) and not (is_supply and stated.shape == "range")):
        return Ruling("unclear", "The rule gives one value, and the document leaves room for others.")
    if _within(required, stated):
        return Ruling("met", "The stated range includes it.")
    return Ruling("not_met", "A different value.")
