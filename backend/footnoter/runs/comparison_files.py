"""A run's comparison table as a file, with its sources."""

import csv
import io
import re
from collections.abc import Sequence

from footnoter.core.errors import FootnoterError
from footnoter.core.results import Citation, Comparison, Result
from footnoter.orchestrator.comparison.table import VERDICT_NAMES, TableText, escaped
from footnoter.runs.plain_text import source_line

_COLUMNS = (
    *("Requirement", "Stated", "Required", "Verdict", "Reason"),
    *("Stated in", "Stated on page", "Stated quote", "Required in", "Required on page", "Required quote"),
)
# Excel reads a file without it in the system's code page.
_BYTE_ORDER_MARK = "\ufeff"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")
# Where Excel's separator is the semicolon, what follows one starts a cell too.
_FORMULA_START = re.compile(r"(^|;[ \"]*)(?=[=+\-@＝＋－＠])")


def as_csv(result: Result) -> str:
    comparison = _comparison_of(result)
    citations = {citation.n: citation for citation in result.citations}
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(_COLUMNS)
    for row in comparison.rows:
        cells = [row.requirement, row.stated or "", row.required, VERDICT_NAMES[row.verdict], row.reason]
        for numbers in (row.stated_citations, row.required_citations):
            cells += _source_cells([citations[n] for n in numbers])
        writer.writerow(map(_as_text, cells))
    return _BYTE_ORDER_MARK + file.getvalue()


def as_markdown(result: Result) -> str:
    comparison = _comparison_of(result)
    cited = {n for row in comparison.rows for n in (*row.stated_citations, *row.required_citations)}
    sources = [source_line(c) for c in result.citations if c.n in cited]
    title = f"# {escaped(comparison.subject)} against {escaped(comparison.rules or 'general knowledge')}"
    parts = [title, TableText(comparison, result.warnings).text]
    return "\n\n".join([*parts, "## Sources", "\n".join(sources)] if sources else parts) + "\n"


def _comparison_of(result: Result) -> Comparison:
    if result.comparison is None:
        raise FootnoterError(
            "no_comparison",
            "This run has not finished. Ask for its table when it has."
            if result.status == "running"
            else 'This run has no comparison table. Ask a question such as "does A meet B?" to get one.',
        )
    return result.comparison


def _source_cells(citations: Sequence[Citation]) -> list[str]:
    return [
        " and ".join(dict.fromkeys(citation.document or citation.url or "" for citation in citations)),
        " and ".join(
            dict.fromkeys(citation.location or str(citation.page) for citation in citations if citation.page)
        ),
        " … ".join(citation.quote for citation in citations),
    ]


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return _FORMULA_START.sub(r"\1'", " ".join(_CONTROLS.sub(" ", cell).split()))
