"""Looks a figure up by its row and column. Code does this better than a small model."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from footnoter.agents.documents.formulas import YEARS
from footnoter.agents.documents.statements import mark_of, statements
from footnoter.agents.sources import as_markdown
from footnoter.core.documents import Document, Library, Passage
from footnoter.core.quantities import figures_in
from footnoter.core.results import Evidence
from footnoter.core.tables import Row, rows_in
from footnoter.core.words import terms, words

_PASSAGES_EXAMINED = 30
_IN_BRACKETS = re.compile(r"\([^)]*\)")
_SCALE = re.compile(r"\bin (thousands|millions|billions)\b", re.IGNORECASE)
_LABELLED_VALUE = re.compile(r"([^:\t\n]{2,60}): +(\S[^\n]{0,80})")
_FILLER = terms("total amount value")
# Stop words elsewhere, but "Other assets" is not "Total assets".
_QUALIFIERS = {"other", "before", "after", "above", "below", "over", "under", "not", "no", "off", "out"}
_NOT_THE_YEAR_ITSELF = re.compile(
    r"\b(?:[QH][1-4]|[1-4]Q|quarter|half|(?:three|six|nine|[369]) months|change|budget|forecast|target)", re.I
)
# Accounts give one line many names.
_SAME_LINE = [
    [terms(name) - _FILLER for name in names.split(", ")]
    for names in (
        "revenue, net revenue, sales, net sales, operating revenue",
        "net income, net earnings, net profit",
        "operating income, operating profit, income from operations, operating earnings",
        "equity, stockholders equity, shareholders equity",
        "cost of sales, cost of revenue, cost of goods sold",
        "operating cash flow, cash provided by operations, net cash provided by operating activities, "
        "net cash from operating activities",
    )
]


@dataclass(frozen=True)
class Cell:
    row: Passage
    label: str
    column: str
    text: str
    # As in "millions", or empty.
    scale: str
    number: Decimal
    unit: str | None

    @property
    def sentence(self) -> str:
        name = ", ".join(filter(None, (self.label.rstrip(":"), self.column)))
        return f"{name}: {self.text}" + f" (in {self.scale})" * bool(self.scale)

    def written(self, evidence: Sequence[Evidence]) -> str:
        return as_markdown(self.sentence) + mark_of(self.row, evidence)


async def find_cell(library: Library, document_id: str, name: str, year: str | None) -> Cell | None:
    """None unless a row has just that name, and the document is of one mind about its value."""
    wanted = _name_terms(name)
    names = next((names for names in _SAME_LINE if wanted in names), [wanted])
    query = " ".join([name, *sorted(set().union(*names) - wanted)])
    passages = await library.search(query, [document_id], _PASSAGES_EXAMINED) if wanted else []
    cells = [cell for p in passages for row in statements(p) if (cell := _cell_of(row, names, year))]
    # A "Total revenue" outranks the "Revenue" of each segment.
    return _agreed([cell for cell in cells if cell.label.lower().startswith("total")] or cells)


def _name_terms(name: str) -> set[str]:
    return (terms(name) - _FILLER) | (set(words(name)) & _QUALIFIERS)


def _as_row(statement: Passage) -> Row | None:
    if labelled := _LABELLED_VALUE.fullmatch(statement.text):
        return Row(0, len(statement.text), labelled[1], (("", labelled[2]),))
    return next(iter(rows_in(statement.text, statement.context)), None)


def _cell_of(statement: Passage, names: Sequence[set[str]], year: str | None) -> Cell | None:
    row = _as_row(statement)
    if row is None or _name_terms(_IN_BRACKETS.sub("", row.label)) not in names:
        return None
    fitting = [(column, text) for column, text in row.cells if not year or YEARS.findall(column) == [year]]
    if len(fitting) != 1:
        return None
    ((column, text),) = fitting
    if year and _NOT_THE_YEAR_ITSELF.search(column):
        return None
    figures, rest = figures_in(text)
    if len(figures) != 1 or rest.strip(" ()$€£¥"):
        return None
    (figure,) = figures
    scale = _SCALE.search(statement.context)
    # "In millions, except per share data".
    is_scaled = scale and figure.unit != "%" and figure.scale == 1 and "per" not in words(row.label)
    number = -figure.value if "(" in text else figure.value
    return Cell(
        statement,
        row.label,
        column,
        text,
        scale[1].lower() if scale and is_scaled else "",
        number,
        figure.unit,
    )


def _agreed(cells: Sequence[Cell]) -> Cell | None:
    """The main statements repeat a figure that a segment's table gives once."""
    amounts = [cell for cell in cells if cell.unit != "%"] or cells
    votes = Counter(cell.number for cell in amounts).most_common(2)
    if not votes or (len(votes) == 2 and votes[0][1] == votes[1][1]):
        return None
    return max((cell for cell in amounts if cell.number == votes[0][0]), key=lambda cell: bool(cell.scale))


def without_subject(question: str, documents: Sequence[Document]) -> str:
    """Drops "of Acme" and "Acme's" when the file is Acme's, since its rows don't say so."""
    own = terms(" ".join(f"{document.filename} {document.title}" for document in documents))

    def unless_own(found: re.Match[str]) -> str:
        named = {term for term in terms(found[1] or found[2]) if not term.isdigit()}
        return "" if named and named <= own else found[0]

    return re.sub(
        r"\s(?:of|for|at|in) (?:the )?([^\W\d][\w.&-]*\w)|\s(\w[\w.&-]*)['’]s\b", unless_own, question
    )
