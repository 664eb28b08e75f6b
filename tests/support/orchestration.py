"""Runs the orchestrator without a server or a database."""

from contextlib import nullcontext
from dataclasses import dataclass

from footnoter.agents.base import Agent, Answer
from footnoter.agents.caller import ModelCaller
from footnoter.agents.external import ExternalAgent
from footnoter.agents.intents import Intents
from footnoter.agents.internal import InternalAgent
from footnoter.core.results import Request, Result, Turn
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.orchestrator import orchestrate
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.replay import result_so_far
from tests.support.library import EXAMPLES, MemoryLibrary


class StubAgent(Agent):
    """Returns or raises `reply`, and keeps what it was given in `calls`."""

    def __init__(self, name, reply="Done.", description="Does one thing.", examples=()):
        self.name, self.description, self.examples = name, description, examples
        self.calls = []
        self._reply = Answer(reply) if isinstance(reply, str) else reply

    async def run(self, task, context):
        self.calls.append((task, context))
        if isinstance(self._reply, Exception):
            raise self._reply
        return self._reply


@dataclass
class Run:
    query: str
    result: Result
    events: list

    @property
    def turn(self):
        return Turn(query=self.query, result=self.result)


async def make_job(query, model=None, *, library=None, ticked=(), after=(), agents=(), emit=None, **request):
    """`ticked` holds file names, `after` earlier Runs, and `agents` any beyond the two general ones."""
    library = library or MemoryLibrary(EXAMPLES)
    emit = emit or (lambda _: None)
    request = Request(query=query, **request)
    return Job(
        request=request,
        agents={agent.name: agent for agent in (InternalAgent(), ExternalAgent(), *agents)},
        model=model and ModelCaller(model, emit, request.temperature),
        library=library,
        documents=await library.documents(),
        ticked=[library.named(name) for name in ticked],
        history=[run.turn for run in after],
        emit=emit,
    )


async def planned(query, model=None, **options):
    """The Planning: `.plan` and `.warnings`."""
    with model or nullcontext():
        return await Planner(Intents()).plan(await make_job(query, model, **options))


async def ask(query, model=None, *, earlier=(), **options):
    """A whole run. It fails unless it uses exactly the model's script. `earlier` is a log to resume."""
    events = list(earlier)
    with model or nullcontext():
        job = await make_job(query, model, emit=events.append, **options)
        outcome = await orchestrate(job, Planner(Intents()), list(earlier))
    result = result_so_far(events)
    ending = vars(outcome) | {"warnings": result.warnings + outcome.warnings}
    return Run(query, result.model_copy(update=ending), events)
