"""Shows a run in a terminal: the answer on standard output, everything else on standard error."""

import re

from rich.console import Console

from footnoter.cli.comparison import drawn
from footnoter.core import events as ev
from footnoter.core.results import Citation, Coverage, Result
from footnoter.telemetry.narration import describe, one_line

# Escape sequences in a document or a model's reply must not reach the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


class Display:
    def __init__(self, trace: bool = False) -> None:
        self._trace = trace
        self._aside = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._progress = ""

    def note(self, text: str, style: str = "dim") -> None:
        self._aside.print(printable(text), style=style)

    def event(self, event: ev.Event) -> None:
        if isinstance(event, ev.Progress):
            line = event.message + ("" if event.fraction is None else f" ({int(event.fraction * 10) * 10}%)")
            if line != self._progress:
                self._progress = line
                self.note(line)
        elif self._trace and (described := describe(event)):
            # A model may make up a tool's name, line breaks and all.
            self.note(f"{event.at:6.1f}s  {' '.join(described.splitlines())}", "cyan")

    def result(self, result: Result) -> None:
        terminal = Console(highlight=False, emoji=False)
        if result.comparison and terminal.is_terminal:
            terminal.print(drawn(result.comparison, bool(result.warnings), printable))
        else:
            print(printable(result.answer))
        if result.citations:
            print("\n" + printable("\n".join(map(_footnote, result.citations))))
        for coverage in result.coverage:
            if line := _partial_reading(coverage):
                self.note(line)
        for warning in result.warnings:
            self.note(f"Warning: {warning}", "yellow")


def _footnote(citation: Citation) -> str:
    origin = (
        f"{citation.document}, {citation.location or f'page {citation.page}'}"
        if citation.document
        else citation.url or citation.tool
    )
    return f'[{citation.n}] {origin}: "{one_line(citation.quote)}"'


def _partial_reading(coverage: Coverage) -> str:
    if not coverage.left_out:
        return ""
    return f"Read passages from {len(coverage.read)} of the {coverage.pages} pages of {coverage.document}."
