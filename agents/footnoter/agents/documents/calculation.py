"""Figures derived from documents. The calculator works them out, from inputs that stand in the evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from footnoter.agents.documents.cells import Cell, find_cell, without_subject
from footnoter.agents.documents.formulas import decimal_places, formula_in
from footnoter.agents.documents.statements import mark_of, statements
from footnoter.agents.sources import as_markdown
from footnoter.core.arithmetic import calculate
from footnoter.core.documents import Document, Library, Passage
from footnoter.core.errors import FootnoterError
from footnoter.core.quantities import CURRENCIES, figures_in
from footnoter.core.results import Evidence
from footnoter.core.words import terms

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
# What a formula brings with it: counts to average over, percentages, days and changes of scale.
_CONSTANTS = {*range(13), 24, 52, 60, 100, 360, 365, 10**3, 10**6, 10**9}


@dataclass(frozen=True)
class Calculation:
    # As in "Current ratio = 300 / 120 = 2.5".
    working: str
    # What each input is, and the statement that holds it.
    inputs: list[tuple[str, Passage]]

    @property
    def evidence(self) -> Evidence:
        return Evidence(text=self.working, tool="calculator")

    def written(self, evidence: Sequence[Evidence]) -> str:
        """The calculation above the inputs that it rests on, each citing its place among `evidence`."""
        result = next((f" [{item.n}]" for item in evidence if item.text == self.working), "")
        inputs = [f"- {as_markdown(text)}{mark_of(row, evidence)}" for text, row in self.inputs]
        return "\n".join([as_markdown(self.working) + result, "", *inputs]).strip()


async def calculate_by_name(question: str, library: Library, document: Document) -> Calculation | None:
    """None unless the question gives a formula, and every input is a row of the document."""
    formula = formula_in(without_subject(question, [document]), f"{document.filename} {document.title}")
    if formula is None:
        return None
    cells: list[Cell] = []
    for wanted in formula.inputs:
        if (cell := await find_cell(library, document.id, wanted.name, wanted.year)) is None:
            return None
        cells.append(cell)
    # Growth from a loss would come out with the wrong sign.
    if formula.is_percentage and formula.expression.startswith("(") and cells[0].number < 0:
        return None
    # A table prints its currency on some rows only.
    if len({(cell.scale, None if cell.unit in CURRENCIES else cell.unit) for cell in cells}) > 1:
        return None
    numbers = [f"({cell.number:,})" if cell.number < 0 else f"{cell.number:,}" for cell in cells]
    expression = formula.expression.format(*numbers)
    try:
        result = _rounded(expression, decimal_places(question))
    except FootnoterError:
        return None
    if formula.is_percentage:
        result += "%"
    elif formula.expression != "{0} / {1}":
        unit = "percentage points" if cells[0].unit == "%" else cells[0].unit
        result += f" {unit}" * bool(unit) + f" (in {cells[0].scale})" * bool(cells[0].scale)
    return Calculation(f"{formula.name} = {expression} = {result}", [(c.sentence, c.row) for c in cells])


def calculate_as_asked(
    request: str, question: str, passages: Sequence[Passage], earlier: Sequence[Calculation]
) -> Calculation:
    """`request` is a model's "name = expression". Refuses a number that nothing read or worked out holds."""
    name, _, expression = (part.strip() for part in request.partition("="))
    expression = re.sub(r"[$€£¥]", "", (expression or name).partition("=")[0]).strip()
    given = _numbers(" ".join([question, *(item.working for item in earlier)])) | _CONSTANTS
    inputs = []
    for written in dict.fromkeys(_NUMBER.findall(expression)):
        number = Decimal(written.replace(",", ""))
        holders = [
            s
            for p in passages
            if number in _numbers(p.text)
            for s in statements(p)
            if number in _numbers(s.text)
        ]
        best = max(holders, key=lambda s: len(terms(s.text) & terms(f"{name} {question}")), default=None)
        if best and (number not in given or terms(best.text) & terms(name)):
            inputs.append((" ".join(best.text.split()), best))
        elif number not in given:
            raise FootnoterError("unknown_input", f"{written} stands in no source.")
    shown = " ".join(expression.replace("*", " × ").split())
    result = _rounded(expression, max(4, decimal_places(question)))
    return Calculation(f"{name} = {shown} = {result}", list(dict.fromkeys(inputs)))


def _numbers(text: str) -> set[Decimal | int]:
    return {abs(number) for figure in figures_in(text)[0] for number in (figure.number, figure.value)}


def _rounded(expression: str, places: int) -> str:
    value = Decimal(calculate(re.sub(r"(?<=\d),(?=\d{3})", "", expression)))
    if value.adjusted() > 20:
        return f"{value:g}"
    # A small result keeps two digits, and is never shown as zero.
    places = max(places, 1 - value.adjusted()) if value else 0
    return f"{value.quantize(Decimal(10) ** -min(places, 7), ROUND_HALF_UP).normalize():,f}"
