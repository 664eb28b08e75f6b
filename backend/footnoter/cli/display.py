"""Shows a run in a terminal: the answer on standard output, everything else on standard error."""

import re
from collections.abc import Sequence

from rich.console import Console

from footnoter.cli.comparison import drawn
from footnoter.core import events as ev
from footnoter.core.arguments import compact
from footnoter.core.results import Citation, Coverage, Result

# Escape sequences in a document or a model's reply must not reach the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIRINGS = {
    "direct": "direct call",
    "in-process": "MCP in-process",
    "stdio": "MCP over stdio",
    "http": "MCP over HTTP",
    "sse": "MCP over SSE",
    "sandbox": "MCP in the sandbox",
}


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def one_line(text: str, width: int = 200) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"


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
        elif self._trace and (described := _describe(event)):
            self.note(f"{event.at:6.1f}s  {described}", "cyan")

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


def _names(items: Sequence[str]) -> str:
    return ", ".join(dict.fromkeys(items)) or "none"


def _describe(event: ev.Event) -> str:
    match event:
        case ev.RunStarted():
            return f"run {event.run_id} on {event.provider} {event.model or ''}"
        case ev.Planned(plan=plan):
            documents = _names([f"{document.filename} ({document.reason})" for document in plan.documents])
            return (
                f"plan ({plan.source}): {_names([step.agent for step in plan.steps])}; documents: {documents}"
            )
        case ev.StepStarted():
            return f"{event.agent}: {one_line(event.task)}"
        case ev.EvidenceFound():
            return f"evidence: {_names([e.tool or f'{e.document} p. {e.page}' for e in event.evidence])}"
        case ev.ModelCalled():
            tokens = f"{event.input_tokens} tokens in, {event.output_tokens} out"
            return f"model call ({event.purpose}): {tokens}, {event.seconds:.1f} s"
        case ev.Thought():
            return f"Thought: {one_line(event.text, 400)}"
        case ev.ToolCalled():
            return f"Action: {event.name} {one_line(compact(event.arguments), 400)}"
        case ev.ToolReturned():
            served = f"{event.server}, {_WIRINGS[event.wiring]}" if event.wiring else "not sent"
            label = "Observation (error)" if event.is_error else "Observation"
            return f"{label}: {one_line(event.result, 400)} [{event.milliseconds:.1f} ms, {served}]"
        case ev.StepFinished(step=step):
            return f"{step.agent} {step.status} in {step.seconds:.1f} s"
    return ""
