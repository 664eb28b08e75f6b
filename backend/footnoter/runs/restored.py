"""Runs that were unfinished in a backup. The original may have gone on to act, and no log says whether."""

from collections.abc import Sequence

from sqlalchemy import Connection

from footnoter.core import events as ev
from footnoter.core.errors import FootnoterError
from footnoter.core.model import JsonObject
from footnoter.core.results import Approval
from footnoter.core.tools import Tool, ToolOutput, ToolServer, Toolset
from footnoter.runs.ending import end_stored, failed
from footnoter.runs.replay import stored_events
from footnoter.store import runs as store

_CAUTION = "This run was restored from a backup, and may have made this call since. Check before you approve."
_INTERRUPTED = FootnoterError(
    "interrupted",
    "This run was under way when the backup was taken, and may have acted since, so it was not resumed. "
    "Check what it did before you ask again.",
)


def hold_back(db: Connection) -> None:
    """Ends each run that would act by itself. One that waits for a person goes on, and asks at every step."""
    unfinished = store.runs.select().where(store.runs.c.status.in_(["running", "needs_approval"]))
    for run in db.execute(unfinished).all():
        events = stored_events(db, run.id)
        if run.status == "running" or _has_leave_to_act(events):
            end_stored(db, run.owner, run.id, lambda result: failed(result, _INTERRUPTED))
            continue
        decided = {event.approval_id for event in events if isinstance(event, ev.ApprovalDecided)}
        result = None
        for event in events:
            if isinstance(event, ev.ApprovalNeeded) and event.approval.id not in decided:
                _add_caution(event.approval)
            elif isinstance(event, ev.RunFinished):
                for approval in event.result.approvals:
                    _add_caution(approval)
                result = event.result.model_dump_json()
        store.delete_events(db, run.id)
        store.add_events(db, run.owner, run.id, [(event.seq, event.model_dump_json()) for event in events])
        store.update_run(db, run.id, restored=True, result=result)


def _has_leave_to_act(events: Sequence[ev.Event]) -> bool:
    """An approved call that has yet to be sent, as one of several agents may have."""
    sent = {event.id for event in events if isinstance(event, ev.ToolCalled)}
    approved = {
        e.approval_id for e in events if isinstance(e, ev.ApprovalDecided) and e.decision == "approve"
    }
    asked = (event for event in events if isinstance(event, ev.ApprovalNeeded))
    return any(event.approval.id in approved and event.call_id not in sent for event in asked)


def _add_caution(approval: Approval) -> None:
    if not approval.description.startswith(_CAUTION):
        approval.description = f"{_CAUTION} {approval.description}".strip()


class Wary:
    """A toolset in which whatever has an effect needs approval."""

    def __init__(self, toolset: Toolset) -> None:
        self._toolset = toolset

    def servers(self) -> Sequence[ToolServer]:
        return list(map(_wary, self._toolset.servers()))

    async def ready(self, server: str) -> ToolServer:
        return _wary(await self._toolset.ready(server))

    async def call(self, tool: Tool, arguments: JsonObject) -> ToolOutput:
        return await self._toolset.call(tool, arguments)


def _wary(server: ToolServer) -> ToolServer:
    tools = [
        tool
        if tool.read_only or tool.policy == "deny"
        else tool.model_copy(
            update={"policy": "ask", "notice": f"{_CAUTION} {tool.notice or tool.description}"}
        )
        for tool in server.tools
    ]
    return server.model_copy(update={"tools": tools})
