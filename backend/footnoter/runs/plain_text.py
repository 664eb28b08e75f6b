"""A Result as one Markdown text, for clients that show nothing else."""

import json
import re
from collections.abc import Sequence
from urllib.parse import quote

from footnoter.core import events as ev
from footnoter.core.errors import FootnoterError
from footnoter.core.results import Citation, Result
from footnoter.orchestrator.comparison.table import escaped

_SOURCES = "\n\n**Sources**\n\n"
_NOTE = "\n\n> **Note:** "
# Some clients send a reply back with its reasoning in front.
_REASONING = re.compile(r"\A\s*<(think|details)\b.*?</\1>", re.DOTALL)


def source_line(citation: Citation) -> str:
    if citation.url:
        place = f"<{quote(citation.url, safe=':/?#@!$&()*+,;=%')}>"
    elif citation.document:
        place = f"{escaped(citation.document)}, {escaped(citation.location or f'page {citation.page}')}"
    else:
        place = escaped(citation.tool or "")
    return f"- [{citation.n}] {place}: “{escaped(citation.quote)}”"


def as_text(result: Result, address: str | None, notes: Sequence[str] = ()) -> str:
    """Begins with the answer, so claims' offsets hold. `address` is the web app's, if it is being served."""
    text = _approval_request(result, address) if result.approvals else result.answer
    if result.citations:
        text += _SOURCES + "\n".join(map(source_line, result.citations))
    unsaid = [escaped(note) for note in (*result.warnings, *notes) if escaped(note) not in result.answer]
    return text + "".join(_NOTE + note for note in unsaid)


def answer_in(text: str) -> str:
    """Undoes `as_text`, for a reply that a client sends back as history."""
    return _REASONING.sub("", text).partition(_SOURCES)[0].partition(_NOTE)[0].strip()


def _approval_request(result: Result, address: str | None) -> str:
    approval = result.approvals[0]
    # Indented, since no argument can close such a block.
    arguments = "    " + json.dumps(approval.arguments, ensure_ascii=False, indent=2).replace("\n", "\n    ")
    page = f"#/c/{result.conversation_id}"
    where = f"at <{address}/{page}>" if address else f"at `/{page}`, once `footnoter serve` is running"
    return (
        f"Footnoter needs your approval to call {escaped(approval.tool)}, and has not called it yet:\n\n"
        f"{arguments}\n\nA reply here can't approve it. Approve, edit or deny it in the web app {where}, "
        f"or with `POST /runs/{result.run_id}/approvals/{approval.id}`. The answer will appear there."
    )


def failure_of(result: Result) -> FootnoterError | None:
    """For a client that has no way to show half a result."""
    if result.error:
        return FootnoterError(result.error.code, result.error.detail)
    if result.status == "cancelled":
        return FootnoterError("run_cancelled", "The run was cancelled before it had an answer.")
    return lost_sight(result.run_id) if result.status == "running" else None


def lost_sight(run_id: str) -> FootnoterError:
    return FootnoterError(
        "interrupted", f"The server stopped during the run, which will resume. See GET /runs/{run_id}."
    )


def news_of(event: ev.Event) -> str:
    """A line on what the run is doing, or nothing."""
    match event:
        case ev.RunStarted():
            return "Planning"
        case ev.Progress():
            return event.message + ("" if event.fraction is None else f" ({int(event.fraction * 10) * 10}%)")
        case ev.StepStarted():
            return f"Asking {event.agent}"
        case ev.EvidenceFound():
            return f"Reading {len(event.evidence)} source{'s' * (len(event.evidence) != 1)}"
        case ev.ToolCalled():
            return f"Calling {event.name}"
    return ""
