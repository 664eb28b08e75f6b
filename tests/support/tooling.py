"""Runs tool agents over the real bundled servers, with a model that replies by what it is asked for."""

import json
from dataclasses import replace

from footnoter.agents.intents import Intents
from footnoter.core.model import Completion, ToolRequest
from footnoter.orchestrator.orchestrator import orchestrate
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.replay import result_so_far, with_outcome
from footnoter.runs.tool_access import ToolAccess, agents_of, pinned_agent
from tests.support.model import ScriptedModel, plan_reply
from tests.support.orchestration import Run, make_job
from tests.support.providers import Reply, chat_chunk

OWNER = "ann"
FLIGHT = {"origin": "New York", "destination": "Paris", "date": "2031-08-10"}


def action(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


class ToolModel(ScriptedModel):
    """Has a reply for each kind of call, so that a test need not know how many calls a strategy makes.

    `agents` is the planner's choice, `steps` a skill's tools and `values` the arguments that it proposes.
    `turns` are ReAct's actions, after which it finishes; `plans` are ReWOO's; `prose` is any other reply.
    A turn may be a function of the prompt.
    """

    def __init__(
        self,
        *,
        small=False,
        agents=(),
        steps=(),
        values=None,
        turns=(),
        plans=(),
        prose=("Done.",),
        **profile,
    ):
        super().__init__(billions_of_parameters=1.7 if small else None, **profile)
        self._agents, self._tools, self._values = agents, list(steps), values or {}
        self._turns, self._plans, self._prose = list(turns), list(plans), list(prose)

    def stream(self, prompt):
        self._steps = [self._reply]
        return super().stream(prompt)

    def _reply(self, prompt):
        wanted = (prompt.schema or {}).get("properties", {})
        if prompt.tools or "action" in wanted:
            return self._turn(prompt)
        if "steps" in wanted:
            return plan_reply(*self._agents)
        if "tools" in wanted:
            return json.dumps({"tools": self._tools})
        if "calls" in wanted:
            return json.dumps({"calls": self._plans.pop(0)})
        if wanted:
            return json.dumps({name: self._values.get(name, "") for name in wanted})
        return self._words()

    def _words(self):
        return self._prose.pop(0) if len(self._prose) > 1 else self._prose[0]

    def _turn(self, prompt):
        turn = self._turns.pop(0) if self._turns else None
        turn = turn(prompt) if callable(turn) else turn
        if not prompt.tools:
            return json.dumps({"thought": "Next.", "action": turn or action("finish", answer=self._words())})
        if turn is None:
            return self._words()
        request = ToolRequest(f"call-{len(self.prompts)}", turn["tool"], json.dumps(turn["arguments"]))
        return Completion("", tool_requests=(request,))


async def act(hub, query, model, *, domain=None, tools=None, **options):
    """A whole run, without a server. `options` are those of `make_job`."""
    events = []
    agents = agents_of(await ToolAccess(hub).toolset(OWNER, tools))
    job = await make_job(query, model, emit=events.append, agents=agents.values(), **options)
    outcome = await orchestrate(replace(job, pinned=pinned_agent(domain, agents)), Planner(Intents()))
    return Run(query, with_outcome(result_so_far(events), outcome), events)


def names(run):
    return [call.name for call in run.result.tool_calls]


def arguments(run):
    return {call.name: call.arguments for call in run.result.tool_calls}


def thoughts(run):
    return " ".join(event.text for event in run.events if event.type == "thought")


def native_call(tool, **arguments):
    """A reply for the `llm` fixture that calls a tool."""
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": "call-1", "type": "function", "function": function}
    return Reply(chunks=[chat_chunk(tool_calls=[call]), chat_chunk("tool_calls"), "data: [DONE]\n\n"])
