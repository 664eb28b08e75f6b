"""The Result that a run ends with."""

import logging
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from footnoter.core.documents import Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event, RunFinished, ToolCalled
from footnoter.core.results import Result
from footnoter.orchestrator.orchestrator import Outcome
from footnoter.runs.replay import result_so_far, stored_events, with_outcome
from footnoter.store import runs as store

logger = logging.getLogger(__name__)


def result_at_end(events: Sequence[Event]) -> Result:
    result = result_so_far(events)
    answered = {call.id for call in result.tool_calls}
    result.warnings += [
        f"{event.name} may have been sent, and its outcome is unknown."
        for event in events
        if isinstance(event, ToolCalled) and event.id not in answered
    ]
    return result


def cancelled(result: Result) -> Result:
    return result.model_copy(update={"status": "cancelled", "approvals": []})


def failed(result: Result, error: BaseException) -> Result:
    if isinstance(error, FootnoterError):
        problem = Problem(code=error.code, detail=error.detail)
    else:
        logger.error("Run %s failed", result.run_id, exc_info=error)
        detail = f"The run hit an unexpected {type(error).__name__}. The server's log has the details."
        problem = Problem(code="internal_error", detail=detail)
    return with_outcome(result, Outcome("failed", error=problem))


def cancel_stored(db: Connection, owner: str, run_id: str) -> bool:
    return end_stored(db, owner, run_id, cancelled)


def end_stored(db: Connection, owner: str, run_id: str, ended: Callable[[Result], Result]) -> bool:
    """Ends a run that is under way anywhere, or paused. Whoever holds it can store nothing more."""
    run = store.find_run(db, owner, run_id)
    if run is None or run.status not in ("running", "needs_approval"):
        return False
    events = stored_events(db, run_id)
    result, last = ended(result_at_end(events)), events[-1]
    # A pause gives up its place, so that a log has one ending.
    seq = last.seq if isinstance(last, RunFinished) else last.seq + 1
    ending = RunFinished(run_id=run_id, seq=seq, at=last.at, result=result)
    store.delete_event(db, run_id, seq)
    store.add_events(db, owner, run_id, [(seq, ending.model_dump_json())])
    store.update_run(db, run_id, status=result.status, result=result.model_dump_json(), claim=None)
    return True
