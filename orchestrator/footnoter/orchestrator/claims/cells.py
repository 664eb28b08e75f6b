"""Reads a table's row: a cell is described by its row's label and its column's header."""

import re
from dataclasses import replace
from functools import lru_cache

from footnoter.core.quantities import CURRENCY_SIGNS, SCALES, Figure, unit_at
from footnoter.core.tables import Row, is_amount
from footnoter.core.units import MONEY, unit_named
from footnoter.orchestrator.claims.clauses import Clause
from footnoter.orchestrator.claims.mentions import INHERITED, OWN, SAME_STATEMENT, Mention, mentions_in
from footnoter.orchestrator.claims.tokens import Token, tokens_of
from footnoter.orchestrator.claims.vocabulary import FALL, LOSS

_SCALE = re.compile(
    r"(?:\bin |[($€£¥] ?|\b(?-i:[A-Z]{3}) |, |^)(thousand|million|billion)s?\b"
    r"|[$€£¥] ?(m|bn|k)\b|\b(?-i:[A-Z]{3}) ?(m|bn|k)\b|(['’(]000)",
    re.IGNORECASE,
)
_SHORT_SCALES = {"k": 10**3, "m": 10**6}
_CURRENCY = re.compile(rf"[$€£¥₹]|\b(?:{'|'.join(sorted(MONEY))}|[Dd]ollars|[Ee]uros?)\b")
_UNIT_NOTE = re.compile(r"(?:[(\[]|, |\bin )(?=([^()\[\],]{1,24})(?:[)\],]|$))")
_CAPTION_UNIT = re.compile(r"\((?:in )?([^()\d]{2,24}|%)\)$", re.MULTILINE)
_NEGATIVE = re.compile(r"[$€£ ]*[(−-][$€£]?\d")
_PER = re.compile(r"/| per ")


@lru_cache(maxsize=2_000)
def scale_in(note: str) -> int:
    if not (match := _SCALE.search(note)):
        return 1
    word = (match[1] or match[2] or match[3] or "k").lower()
    return SCALES.get(word) or _SHORT_SCALES[word]


@lru_cache(maxsize=2_000)
def currency_in(note: str) -> str | None:
    match = _CURRENCY.search(note)
    return (CURRENCY_SIGNS.get(match[0]) or unit_named(match[0])) if match else None


@lru_cache(maxsize=2_000)
def _unit_in(title: str) -> tuple[str | None, str | None]:
    """The unit of "Flow (L/min)", and what it is per."""
    for note in _UNIT_NOTE.findall(title):
        top, *bottom = _PER.split(note)
        if whole := unit_named(note.strip()):
            return whole, None
        if unit := unit_named(top.strip()) or currency_in(top):
            return unit, unit_at(bottom[0], 0)[0] if bottom else None
    return "%" if "%" in title else currency_in(title), None


def row_mentions(row: Row, caption: str, kinds: tuple[str, ...]) -> list[Mention]:
    label = _label(row)
    # A wide row is known by its first cells.
    others = [token for _, cell in row.cells[:12] for token in tokens_of(cell)[:20]]
    mentions = mentions_in(label, kinds)
    for mention in mentions:
        mention.describe(tokens_of(row.corner), OWN)
        mention.describe(others, SAME_STATEMENT)
        _add_unit(mention, row.corner, "", "")
    unit = next(
        (f" ({cell})" for column, cell in row.cells if column.lower() in ("unit", "units", "uom")), ""
    )
    for column, cell in row.cells:
        header = tokens_of(column)[:30]
        for mention in mentions_in(tokens_of(cell), kinds):
            mention.is_cell = True
            mention.describe([*label[:30], *header], OWN)
            mention.describe(tokens_of(row.group)[:30], INHERITED - SAME_STATEMENT)
            mention.describe((t for t in others if t.kind != "bound"), SAME_STATEMENT)
            mention.years = mention.years or _years(header) or _years(label[:30])
            bounds = {
                token.key
                for token in (*header, *label[:30])
                if token.kind == "bound" and token.text[:1] == "m"
            }
            mention.bound = mention.bound or (bounds.pop() if len(bounds) == 1 else "")
            if mention.figure and "(" in cell and is_amount(cell):
                mention.figure = replace(mention.figure, number=-abs(mention.figure.number))
            if mention.figure and mention.figure.number < 0:
                mention.weights[LOSS] = mention.weights[FALL] = 0.5
            _add_unit(mention, column, row.label + unit, caption)
            mentions.append(mention)
    return mentions


def _years(tokens: tuple[Token, ...]) -> set[str]:
    return {token.key for token in tokens if token.kind == "year"}


def _add_unit(mention: Mention, column: str, label: str, caption: str) -> None:
    if (figure := mention.figure) is None:
        return
    unit, per = max(_unit_in(column), _unit_in(label), key=lambda found: bool(found[0]))
    mention.table_scale = max(scale_in(column), scale_in(label))
    if mention.table_scale == 1 and "per share" not in label.lower():
        mention.table_scale = scale_in(caption)
    if not unit and mention.table_scale == 1 and (notes := _CAPTION_UNIT.findall(caption)):
        unit = unit_named(notes[-1])
    if not figure.unit:
        mention.figure, mention.per = Figure(figure.number, figure.scale, unit), mention.per or per


def row_clauses(row: Row) -> list[Clause]:
    """One for each cell, so that a "No" denies only its own column."""
    label, loss = _label(row)[:30], [Token("word", "", LOSS)]
    return [
        Clause(
            [*label, *tokens_of(column)[:30], *tokens_of(cell), *loss * (bool(_NEGATIVE.match(cell)))],
            is_cell=True,
        )
        for column, cell in row.cells
    ]


def _label(row: Row) -> tuple[Token, ...]:
    """What a row leaves out, as in "Debt, excluding leases", does not describe it."""
    return tokens_of(re.split(r"\b(?:excluding|net of|less current)\b", row.label)[0] or row.label)
