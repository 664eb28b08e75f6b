"""Draws a comparison for a terminal."""

import re
from collections.abc import Callable, Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from footnoter.core.results import Comparison, Verdict
from footnoter.orchestrator.comparison.table import LEGEND, UNKNOWN, VERDICT_NAMES, lead, unescaped

_STYLES: dict[Verdict, str] = {
    "met": "green",
    "not_met": "bold red",
    "not_stated": "yellow",
    "unclear": "yellow",
    "to_verify": "cyan",
}


def drawn(comparison: Comparison, has_notes: bool, printable: Callable[[str], str]) -> Group:
    """Cells are `Text`, so that a document's square brackets are not taken for styles."""

    def cell(text: str, citations: Sequence[int] = (), style: str = "") -> Text:
        return Text(printable(f"{text} {''.join(f'[{n}]' for n in citations)}".strip()), style)

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Requirement", "Stated", "Required", "Verdict", "Why"):
        table.add_column(heading, no_wrap=heading == "Verdict", overflow="fold")
    recalled = [row for row in comparison.rows if not row.required_citations and row.required != UNKNOWN]
    for row in comparison.rows:
        table.add_row(
            cell(row.requirement),
            cell(row.stated or "—", row.stated_citations),
            cell(row.required + " †" * (row in recalled), row.required_citations),
            cell(VERDICT_NAMES[row.verdict], style=_STYLES[row.verdict]),
            cell(row.reason, style="dim"),
        )
    opening = cell(unescaped(re.sub(r"(?<!\\)\*\*", "", lead(comparison, has_notes))))
    return Group(opening, table, *([cell(LEGEND)] if recalled else []))
