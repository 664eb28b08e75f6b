"""Settles a run that is paused for approval. It takes one transaction, so only one decision wins."""

import json

from sqlalchemy import Connection

from footnoter.core.arguments import argument_faults
from footnoter.core.errors import FootnoterError
from footnoter.core.events import ApprovalDecided, ApprovalNeeded, Event
from footnoter.core.results import Approval, Decision, Request
from footnoter.runs.claims import Claim
from footnoter.runs.replay import stored_events, stored_result
from footnoter.store import runs as store

_MOST_LEVELS = 50


def record_decision(
    db: Connection, run: store.AnyRow, approval_id: str, decision: Decision, claim: Claim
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
    edited = decision.arguments if decision.decision == "approve" else None
    if edited is not None and (faults := edit_faults(asked[approval_id], edited)):
        raise FootnoterError("invalid_arguments", f"The edited arguments don't fit the tool: {faults}.")
    decided = ApprovalDecided(approval_id=approval_id, decision=decision.decision, arguments=edited)
    decided.run_id, decided.seq, decided.at = run.id, pause.seq, pause.at
    store.delete_event(db, run.id, pause.seq)
    store.add_events(db, run.owner, run.id, [(decided.seq, decided.model_dump_json())])
    store.update_run(db, run.id, status="running", result=None, restarts=0, **claim.columns)
    return Request.model_validate_json(run.request), [*events, decided]


def edit_faults(approval: Approval, arguments: object) -> str:
    """Empty when the arguments fit the tool, and the log can hold them."""
    if not isinstance(arguments, dict):
        return "not a JSON object"
    try:
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return "use plain text and finite numbers"
    if _nests_beyond(arguments, _MOST_LEVELS):
        return f"nest them at most {_MOST_LEVELS} levels deep"
    return argument_faults(approval.parameters, arguments)


def _nests_beyond(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_beyond(item, levels - 1) for item in inner)
