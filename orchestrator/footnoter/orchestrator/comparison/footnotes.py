"""Turns findings into the table's rows, numbering the statements that they quote."""

from footnoter.core.results import Citation, ComparisonRow, Evidence
from footnoter.orchestrator.comparison.findings import Finding
from footnoter.orchestrator.comparison.statements import Statement

_LONGEST_CELL = 240


class Footnotes:
    def __init__(self) -> None:
        self._numbers: dict[Statement, int] = {}

    def row(self, finding: Finding, name: str) -> ComparisonRow:
        requirement = finding.requirement
        statements = list(dict.fromkeys(fact.statement for fact in finding.facts))
        # A label is worth showing when it isn't the row's own name.
        stated = [s.body if s.label.lower() in name.lower() and s.label else s.text for s in statements]
        return ComparisonRow(
            requirement=name,
            stated=" … ".join(_clipped(text) for text in stated) or None,
            stated_citations=[self._number(statement) for statement in statements],
            required=_clipped(requirement.wanted),
            required_citations=[self._number(requirement.source)] if requirement.source else [],
            verdict=finding.verdict,
            reason=finding.reason,
        )

    def evidence(self) -> list[Evidence]:
        return [
            Evidence(
                text=statement.quote,
                document=statement.passage.document,
                document_id=statement.passage.document_id,
                page=statement.passage.page,
                start=statement.passage.start + statement.start,
            )
            for statement in self._numbers
        ]

    def citations(self) -> list[Citation]:
        return [
            Citation(n=n, quote=item.text, **item.model_dump(exclude={"n", "text", "context", "by_model"}))
            for n, item in enumerate(self.evidence(), 1)
        ]

    def _number(self, statement: Statement) -> int:
        return self._numbers.setdefault(statement, len(self._numbers) + 1)


def _clipped(text: str) -> str:
    text = text.removesuffix(".")
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL].rpartition(" ")[0] + " …"
