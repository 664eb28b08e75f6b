"""Writes a run's events to the log."""

import logging

from footnoter.core import events as ev
from footnoter.telemetry.logs import redact
from footnoter.telemetry.narration import Field, describe, one_line, summarise

logger = logging.getLogger("footnoter.trace")

_COLOURS = {
    "run_started": "bold",
    "plan": "magenta",
    "step_started": "cyan",
    "step_finished": "cyan",
    "tool_call": "blue",
    "tool_result": "blue",
    "approval_needed": "yellow",
    "approval_decided": "yellow",
    "run_finished": "green",
}
_OUTERMOST = ev.RunStarted | ev.ApprovalDecided | ev.RunFinished
_OF_THE_RUN = ev.Planned | ev.StepStarted | ev.StepFinished


class RunLines:
    """`ids` go with every line."""

    def __init__(self, ids: dict[str, Field], with_content: bool) -> None:
        self._ids = ids
        self._with_content = with_content

    def resumed(self) -> None:
        self._write("run resumed", {"event": "run_resumed"}, "bold")

    def event(self, event: ev.Event) -> None:
        if not logger.isEnabledFor(logging.INFO):
            return
        words, figures = summarise(event) or ("", {})
        if words:
            words += ": " + " ".join(
                f"{name}={value}" for name, value in figures.items() if value is not None
            )
        if self._with_content:
            indent = (
                "" if isinstance(event, _OUTERMOST) else "  " if isinstance(event, _OF_THE_RUN) else "    "
            )
            words = _with_content(event) or words
            words = words and indent + _brief(words, 700)
        if words:
            colour = "red" if _went_wrong(event) else _COLOURS.get(event.type, "dim")
            self._write(words, {"event": event.type, **figures}, colour)

    def _write(self, words: str, figures: dict[str, Field], colour: str) -> None:
        logger.info("%s", words, extra={"fields": self._ids | figures, "colour": colour})


def _brief(text: str, width: int) -> str:
    return one_line(redact(text[: width + 2000]), width)


def _with_content(event: ev.Event) -> str:
    match event:
        case ev.RunStarted():
            return f"asked ({event.provider}{' ' + event.model if event.model else ''}): {_brief(event.query, 400)}"
        case ev.StepFinished(step=step) if step.error:
            return f"{describe(event)}: {_brief(step.error.detail, 400)}"
        case ev.RunFinished(result=result):
            said = _brief(result.error.detail if result.error else result.answer, 400)
            return f"{result.status} in {event.at:.1f} s" + (said and f": {said}")
    return describe(event, _brief)


def _went_wrong(event: ev.Event) -> bool:
    match event:
        case ev.ToolReturned():
            return event.is_error
        case ev.StepFinished():
            return event.step.error is not None
        case ev.RunFinished():
            return event.result.error is not None
    return False
