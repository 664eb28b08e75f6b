"""Reads a run's state back out of its events."""

from collections.abc import Iterable

from pydantic import TypeAdapter
from sqlalchemy import Connection

from footnoter.core import events as ev
from footnoter.core.results import Result
from footnoter.orchestrator.orchestrator import Outcome
from footnoter.store import runs as store

_EVENT: TypeAdapter[ev.Event] = TypeAdapter(ev.Event)


def read_event(body: str | bytes) -> ev.Event:
    return _EVENT.validate_json(body)


def stored_events(db: Connection, run_id: str, after: int = 0) -> list[ev.Event]:
    return [read_event(body) for body in store.events_of(db, run_id, after)]


def stored_result(db: Connection, run: store.AnyRow) -> Result:
    return Result.model_validate_json(run.result) if run.result else result_so_far(stored_events(db, run.id))


def result_so_far(events: Iterable[ev.Event]) -> Result:
    result = Result(run_id="", conversation_id="", status="running", provider="", model=None)
    for event in events:
        result.usage.seconds = event.at
        match event:
            case ev.RunStarted():
                result.run_id, result.conversation_id = event.run_id, event.conversation_id
                result.provider, result.model = event.provider, event.model
                result.warnings += event.warnings
            case ev.Planned():
                result.plan = event.plan
                result.warnings += event.warnings
            case ev.ModelCalled():
                result.usage.llm_calls += 1
                result.usage.input_tokens += event.input_tokens
                result.usage.output_tokens += event.output_tokens
            case ev.StepFinished():
                result.steps.append(event.step)
                result.coverage += event.coverage
                result.warnings += event.warnings
            case ev.ToolReturned():
                result.tool_calls.append(event.call())
            case ev.ApprovalNeeded():
                result.approvals.append(event.approval)
            case ev.ApprovalDecided():
                result.approvals = [item for item in result.approvals if item.id != event.approval_id]
            case ev.AnswerDelta():
                result.answer += event.text
                result.citations += event.citations
            case ev.AnswerReset():
                result.answer, result.citations = "", []
            case ev.RunFinished():
                return event.result
    return result


def with_outcome(result: Result, outcome: Outcome) -> Result:
    warnings = list(dict.fromkeys(result.warnings + outcome.warnings))
    approvals = result.approvals if outcome.status == "needs_approval" else []
    return result.model_copy(update=vars(outcome) | {"warnings": warnings, "approvals": approvals})
