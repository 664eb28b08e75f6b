"""Settles a run that is paused for approval. Each function is one transaction, so only one decision wins."""

from sqlalchemy import Connection

from footnoter.core.arguments import argument_faults
from footnoter.core.errors import FootnoterError
from footnoter.core.events import ApprovalDecided, ApprovalNeeded, Event, RunFinished
from footnoter.core.results import Decision, Request
from footnoter.runs.replay import stored_events, stored_result
from footnoter.store import runs as store


def record_decision(
    db: Connection, run: store.AnyRow, approval_id: str, decision: Decision
) -> tuple[Request, list[Event]]:
    """Marks the run as running again, and returns what is needed to resume it."""
    *events, pause = stored_events(db, run.id)
    asked = {event.approval.id: event.approval for event in events if isinstance(event, ApprovalNeeded)}
    if approval_id not in asked:
        raise FootnoterError(
            "unknown_approval", f"This run has no approval {approval_id!r}. See its `approvals`."
        )
    if run.status != "needs_approval" or asked[approval_id] not in stored_result(db, run).approvals:
        raise FootnoterError("already_decided", f"This approval is no longer open: the run is {run.status}.")
    edited = decision.decision == "approve" and decision.arguments is not None
    if edited and (faults := argument_faults(asked[approval_id].parameters, decision.arguments or {})):
        raise FootnoterError("invalid_arguments", f"The edited arguments don't fit the tool: {faults}.")
    decided = ApprovalDecided(approval_id=approval_id, **dict(decision))
    _replace_pause(db, run, pause, decided)
    store.update_run(db, run.id, status="running", result=None, restarts=0)
    return Request.model_validate_json(run.request), [*events, decided]


def cancel_paused(db: Connection, run: store.AnyRow) -> None:
    if run.status == "needs_approval":
        result = stored_result(db, run).model_copy(update={"status": "cancelled", "approvals": []})
        _replace_pause(db, run, stored_events(db, run.id)[-1], RunFinished(result=result))
        store.update_run(db, run.id, status=result.status, result=result.model_dump_json())


def _replace_pause(db: Connection, run: store.AnyRow, pause: Event, event: Event) -> None:
    event.run_id, event.seq, event.at = run.id, pause.seq, pause.at
    store.delete_event(db, run.id, pause.seq)
    store.add_events(db, run.owner, run.id, [(event.seq, event.model_dump_json())])
