"""A run's events in words, for `--trace` and for the server's log."""

from collections.abc import Callable, Sequence

from footnoter.core import events as ev
from footnoter.core.arguments import compact

Field = str | float | None

_WIRINGS = {
    "direct": "direct call",
    "in-process": "MCP in-process",
    "stdio": "MCP over stdio",
    "http": "MCP over HTTP",
    "sse": "MCP over SSE",
    "sandbox": "MCP in the sandbox",
}


def one_line(text: str, width: int = 200) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"


def tool_name(call: ev.ToolCalled | ev.ToolReturned) -> str:
    """A call to no server names a tool that the model made up, so the name could be any text."""
    return call.name if call.server else "unknown"


def _names(items: Sequence[str]) -> str:
    return ", ".join(dict.fromkeys(items)) or "none"


def describe(event: ev.Event, brief: Callable[[str, int], str] = one_line) -> str:
    """With its content. Empty for an event that a trace leaves out."""
    match event:
        case ev.RunStarted():
            return f"run {event.run_id} on {event.provider} {event.model or ''}"
        case ev.Planned(plan=plan):
            documents = _names([f"{document.filename} ({document.reason})" for document in plan.documents])
            return (
                f"plan ({plan.source}): {_names([step.agent for step in plan.steps])}; documents: {documents}"
            )
        case ev.StepStarted():
            return f"{event.agent}: {brief(event.task, 200)}"
        case ev.EvidenceFound():
            return f"evidence: {_names([e.tool or f'{e.document} p. {e.page}' for e in event.evidence])}"
        case ev.ModelCalled():
            tokens = f"{event.input_tokens} tokens in, {event.output_tokens} out"
            return f"model call ({event.purpose}): {tokens}, {event.seconds:.1f} s"
        case ev.Thought():
            return f"Thought: {brief(event.text, 400)}"
        case ev.ToolCalled():
            return f"Action: {event.name} {brief(compact(event.arguments), 400)}"
        case ev.ToolReturned():
            served = f"{event.server}, {_WIRINGS[event.wiring]}" if event.wiring else "not sent"
            label = "Observation (error)" if event.is_error else "Observation"
            return f"{label}: {brief(event.result, 400)} [{event.milliseconds:.1f} ms, {served}]"
        case ev.StepFinished(step=step):
            return f"{step.agent} {step.status} in {step.seconds:.1f} s"
    return ""


def summarise(event: ev.Event) -> tuple[str, dict[str, Field]] | None:
    """A few words and their figures, with nothing that a person, a document, a model or a tool wrote."""
    match event:
        case ev.RunStarted():
            return "run started", {
                "conversation_id": event.conversation_id,
                "provider": event.provider,
                "model": event.model,
            }
        case ev.Planned(plan=plan):
            agents = _names([step.agent for step in plan.steps])
            return "planned", {"source": plan.source, "agents": agents, "documents": len(plan.documents)}
        case ev.StepStarted():
            return "step started", {"agent": event.agent}
        case ev.ModelCalled():
            return "model called", event.model_dump(
                include={"purpose", "input_tokens", "output_tokens", "seconds"}
            )
        case ev.ToolReturned():
            return "tool called", {
                "tool": tool_name(event),
                "server": event.server,
                "is_error": event.is_error,
                "seconds": round(event.milliseconds / 1000, 3),
            }
        case ev.ApprovalNeeded():
            return "approval needed", {"tool": event.approval.tool}
        case ev.ApprovalDecided():
            return "approval decided", {"decision": event.decision}
        case ev.StepFinished(step=step):
            return "step finished", {
                "agent": step.agent,
                "status": step.status,
                "error": step.error.code if step.error else None,
                "seconds": step.seconds,
            }
        case ev.RunFinished(result=result):
            return "run paused" if result.status == "needs_approval" else "run finished", {
                "status": result.status,
                "error": result.error.code if result.error else None,
                "seconds": event.at,
            }
    return None
