"""Writes a comparison as Markdown: a short lead, the table, then notes."""

import re
from collections import Counter
from collections.abc import Sequence

from footnoter.core.results import Claim, ClaimSource, Comparison, ComparisonRow, Verdict

VERDICT_NAMES: dict[Verdict, str] = {
    "met": "Met",
    "not_met": "Not met",
    "not_stated": "Not stated",
    "unclear": "Unclear",
    "to_verify": "To verify",
}
# The required value when there is neither a rules document nor a model to name one.
UNKNOWN = "Not known"
SEEMS_TO_DIFFER = "Seems to differ"
_MOST_NAMED = 8
_MARKUP = re.compile(r"[\\`*_\[\]<>|~†‡]|&(?=#?\w+;)|(?<=\w):(?=//)|(?<=www)\.")
LEGEND = "† General knowledge from the model, not verified."


def escaped(text: str) -> str:
    """One line that Markdown shows as it stands, even in a table's cell."""
    return _MARKUP.sub(lambda m: f"&#{ord(m[0])};" if m[0] in "†‡" else f"\\{m[0]}", " ".join(text.split()))


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)|&#(822[45]);", lambda match: match[1] or chr(int(match[2])), text)


def tally(rows: Sequence[ComparisonRow]) -> str:
    counts = Counter(row.verdict for row in rows)
    return ", ".join(f"{counts[v]} {name.lower()}" for v, name in VERDICT_NAMES.items() if counts[v])


class TableText:
    """`claims` has one entry for each value in the table."""

    def __init__(self, comparison: Comparison, notes: Sequence[str] = ()) -> None:
        self.text = lead(comparison, bool(notes))
        self.claims: list[Claim] = []
        self.text += f"\n\n| Requirement | {escaped(comparison.subject)} | Required | Verdict | Why |\n"
        self.text += "| --- | --- | --- | --- | --- |"
        for row in comparison.rows:
            self._add_row(row, "document" if comparison.rules else "tool")
        self.text += "".join(f"\n\n{escaped(note)}" for note in notes)
        if any(claim.source == "model" for claim in self.claims):
            self.text += f"\n\n*{LEGEND}*"

    def _add_row(self, row: ComparisonRow, rules_from: ClaimSource) -> None:
        self.text += f"\n| {escaped(row.requirement)} | "
        self._add_value(row.stated or "—", row.stated_citations, "document" if row.stated else None)
        self.text += " | "
        source: ClaimSource = rules_from if row.required_citations else "model"
        self._add_value(row.required, row.required_citations, None if row.required == UNKNOWN else source)
        verdict = VERDICT_NAMES[row.verdict]
        self.text += (
            f" | {f'**{verdict}**' if row.verdict == 'not_met' else verdict} | {escaped(row.reason)} |"
        )

    def _add_value(self, value: str, citations: list[int], source: ClaimSource | None) -> None:
        start, text = len(self.text), escaped(value)
        self.text += text
        if source:
            claim = Claim(text=text, start=start, end=len(self.text), source=source, citations=citations)
            self.claims.append(claim)
            self.text += " " + ("".join(f"[{n}]" for n in citations) or "†")


def nothing_to_compare(comparison: Comparison) -> str:
    if comparison.rules:
        return f"I found no requirements in {escaped(comparison.rules)}."
    return f"I found no rules to check {escaped(comparison.subject)} against. Upload them and ask again."


def lead(comparison: Comparison, has_notes: bool) -> str:
    return _lead_with_rules(comparison, has_notes) if comparison.rules else _lead_without_rules(comparison)


def _lead_with_rules(comparison: Comparison, has_notes: bool) -> str:
    rows, subject, rules = comparison.rows, escaped(comparison.subject), escaped(comparison.rules or "")
    failed = [row for row in rows if row.verdict == "not_met"]
    open_ = [row for row in rows if row.verdict in ("not_stated", "unclear")]
    if failed:
        text = f"**{subject} does not meet {rules}.** What must change: {_names(failed)}."
    elif open_:
        text = f"**It is not certain that {subject} meets {rules}.**"
    elif has_notes:
        text = f"**{subject} meets what was checked of {rules}.** See the note below the table."
    else:
        text = f"**{subject} meets the requirements below, from {rules}.**"
    if open_:
        text += f" Still to check: {_names(open_)}."
    return f"{text}\n\n{len(rows)} requirement{'s' * (len(rows) != 1)}: {tally(rows)}."


def _lead_without_rules(comparison: Comparison) -> str:
    text = "**No rules document was found, so every row is still to verify.**"
    if differing := [row for row in comparison.rows if row.reason.startswith(SEEMS_TO_DIFFER)]:
        web = "a web search and " * any(row.required_citations for row in comparison.rows)
        text += f" Going by {web}the model's general knowledge, look first at: {_names(differing)}."
    return f"{text} Upload the rules and ask again, to have both sides quoted and checked."


def _names(rows: Sequence[ComparisonRow]) -> str:
    names = list(dict.fromkeys(escaped(row.requirement) for row in rows))
    more = f"; and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(names[:_MOST_NAMED]) + more
