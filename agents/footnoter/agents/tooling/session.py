"""Every tool call of one step passes through here: validation, policy, approval and the log."""

import asyncio
import time
import uuid
from collections import Counter
from collections.abc import Sequence

from footnoter.agents.base import Context
from footnoter.agents.tooling.notices import approval_text
from footnoter.agents.tooling.scripts import with_script_just_written
from footnoter.core import events as ev
from footnoter.core.arguments import argument_faults, signature
from footnoter.core.model import JsonObject
from footnoter.core.results import Approval, ToolCall
from footnoter.core.run_model import lending
from footnoter.core.tools import Tool, ToolOutput, Toolset
from footnoter.core.watching import within

DECLINED = "You declined this call, so it was not made."
_UNKNOWN = (
    "The outcome is unknown: the run was stopped after this call may have been sent. It was not sent again. "
    "Check whether it took effect before you repeat it."
)


class AwaitingApproval(Exception):
    """Ends the run's task. The log holds all that is needed to carry on."""


class ToolSession:
    def __init__(self, toolset: Toolset, tools: Sequence[Tool], context: Context) -> None:
        shared = Counter(tool.name for tool in tools)
        # By the name that the model sees.
        self.tools = {t.name if shared[t.name] == 1 else f"{t.server}_{t.name}": t for t in tools}
        self.calls = [event.call() for event in context.resumed if isinstance(event, ev.ToolReturned)]
        # What was done for the same request before the person answered a question about it.
        self.done_before: Sequence[ToolCall] = ()
        self.notes: JsonObject = {}
        self._toolset = toolset
        self._context = context
        self._prefix = f"{context.position}."
        for event in context.resumed:
            if isinstance(event, ev.Thought):
                self.notes |= event.note

    @property
    def halted(self) -> bool:
        """After a refusal or an unknown outcome, only the person can say what should happen next."""
        return any(self._may_have_acted(call) or call.result == DECLINED for call in self.calls)

    def name_of(self, call: ToolCall) -> str:
        return next(
            (n for n, t in self.tools.items() if (t.server, t.name) == (call.server, call.name)), call.name
        )

    def finished(self, key: str) -> ToolCall | None:
        return next((call for call in self.calls if call.id == self._prefix + key), None)

    def think(self, text: str, **note: object) -> None:
        self.notes |= note
        self._context.emit(ev.Thought(text=text, note=note))

    async def resume(self) -> None:
        """Settles the calls that were open when the run paused or the process died."""
        events = self._context.resumed
        sent = {event.id: event for event in events if isinstance(event, ev.ToolCalled)}
        decisions = {event.approval_id: event for event in events if isinstance(event, ev.ApprovalDecided)}
        for id, call in sent.items():
            if all(done.id != id for done in self.calls):
                tool = self._find(call.server, call.name)
                if tool and tool.read_only:
                    await self._receive(id, tool, call.arguments)
                else:
                    self._record(call, ToolOutput(_UNKNOWN, is_error=True, outcome_unknown=True))
        for event in events:
            if isinstance(event, ev.ApprovalNeeded) and event.call_id not in sent:
                if (decision := decisions.get(event.approval.id)) is None:
                    raise AwaitingApproval
                await self._carry_out(event, decision)

    async def call(self, name: str, arguments: JsonObject, key: str | None = None) -> ToolCall:
        """Never raises for a bad call: the result says how to fix it."""
        id = self._prefix + (key or str(len(self.calls) + 1))
        tool = self.tools.get(name)
        if tool is None:
            fix = f"There is no tool {name!r}. Use one of: {', '.join(list(self.tools)[:30])}."
            return self._refuse(id, name, "", arguments, fix)
        arguments = with_script_just_written(tool, arguments, self.calls, self._context.question)
        if why := self._objection(tool, arguments):
            return self._refuse(id, tool.name, tool.server, arguments, why)
        if tool.policy == "ask":
            described = tool.model_dump(include={"server", "description", "parameters"})
            described["description"] = approval_text(tool, arguments, self._context)
            approval = Approval(id=str(uuid.uuid4()), tool=tool.name, arguments=arguments, **described)
            self._context.emit(ev.ApprovalNeeded(approval=approval, call_id=id))
            raise AwaitingApproval
        return await self._send(id, tool, arguments)

    def _objection(self, tool: Tool, arguments: JsonObject) -> str | None:
        if tool.policy == "deny":
            return f"{tool.name} is switched off on this server. Its operator can allow it."
        if faults := argument_faults(tool.parameters, arguments):
            return f"Invalid arguments: {faults}. Call it as {signature(tool)}."
        if self.halted:
            return "An earlier call was declined or has an unknown outcome, so no more are made."
        made = [*self.done_before, *self.calls]
        same = [c for c in made if (c.server, c.name, c.arguments) == (tool.server, tool.name, arguments)]
        if not tool.read_only and any(not call.is_error for call in same):
            return "This exact call has already succeeded, so it was not repeated. Go on to what is left."
        return None

    async def _carry_out(self, request: ev.ApprovalNeeded, decision: ev.ApprovalDecided) -> None:
        approval = request.approval
        arguments = approval.arguments if decision.arguments is None else decision.arguments
        tool = self._find(approval.server, approval.tool)
        if decision.decision == "deny":
            self._refuse(request.call_id, approval.tool, approval.server, approval.arguments, DECLINED)
        elif tool is None or tool.policy == "deny":
            gone = f"{approval.tool} is no longer available, so it was not called."
            self._refuse(request.call_id, approval.tool, approval.server, arguments, gone)
        else:
            await self._send(request.call_id, tool, arguments)

    async def _send(self, id: str, tool: Tool, arguments: JsonObject) -> ToolCall:
        self._context.emit(ev.ToolCalled(id=id, name=tool.name, server=tool.server, arguments=arguments))
        if not tool.read_only:
            await self._context.commit()
        return await self._receive(id, tool, arguments)

    async def _receive(self, id: str, tool: Tool, arguments: JsonObject) -> ToolCall:
        call = ev.ToolCalled(id=id, name=tool.name, server=tool.server, arguments=arguments)
        started = time.perf_counter()
        try:
            with lending(self._context.model), within(id):
                output = await self._toolset.call(tool, arguments)
        except asyncio.CancelledError:
            if not tool.read_only:
                self._record(call, ToolOutput(_UNKNOWN, is_error=True, outcome_unknown=True), tool)
            raise
        return self._record(call, output, tool, time.perf_counter() - started)

    def _refuse(self, id: str, name: str, server: str, arguments: JsonObject, why: str) -> ToolCall:
        call = ev.ToolCalled(id=id, name=name, server=server, arguments=arguments)
        self._context.emit(call)
        return self._record(call, ToolOutput(why, is_error=True))

    def _record(
        self, call: ev.ToolCalled, output: ToolOutput, tool: Tool | None = None, seconds: float = 0
    ) -> ToolCall:
        event = ev.ToolReturned(
            **call.model_dump(include={"id", "name", "server", "arguments"}),
            result=output.text,
            is_error=output.is_error,
            data=output.data,
            outcome_unknown=output.outcome_unknown,
            wiring=tool.wiring if tool else None,
            milliseconds=round(seconds * 1000, 2),
        )
        self._context.emit(event)
        self.calls.append(event.call())
        return self.calls[-1]

    def _may_have_acted(self, call: ToolCall) -> bool:
        if not call.outcome_unknown:
            return False
        tool = self._find(call.server, call.name)
        return not (tool and tool.read_only)

    def _find(self, server: str, name: str) -> Tool | None:
        return next(
            (tool for tool in self.tools.values() if (tool.server, tool.name) == (server, name)), None
        )
