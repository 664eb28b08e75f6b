import asyncio

import pytest

from footnoter.agents.base import Agent, Answer, Evidence, FootnoterError, Message, Prompt
from footnoter.agents.tooling.session import AwaitingApproval
from footnoter.core import events as ev
from footnoter.core.results import Plan, PlannedStep
from tests.support.model import Always, small_model
from tests.support.orchestration import ask

FACTS = {"a": "The mast is 12 m tall.", "b": "The hull weighs 900 kg.", "c": "The sail has 4 battens."}


class Worker(Agent):
    """Waits until `after` has ended, so a test hangs if the two don't run at once."""

    description = "Works."

    def __init__(self, name, after=None, ending=None, acts=False):
        self.name, self.after, self.ending, self.acts = name, after, ending, acts
        self.ended, self.contexts = asyncio.Event(), []

    async def run(self, task, context):
        self.contexts.append(context)
        if self.after:
            await asyncio.wait_for(self.after.ended.wait(), 10)
        await context.require_model().ask(self.name, Prompt([Message("user", task)]))
        (found,) = context.add_evidence([Evidence(text=FACTS[self.name], tool=self.name)])
        context.emit(ev.ToolCalled(id=f"{context.position}.1", name=self.name, server="s", arguments={}))
        self.ended.set()
        ending = await self.ending(context) if callable(self.ending) else self.ending
        if isinstance(ending, BaseException):
            raise ending
        return ending or Answer(f"{found.text} [{found.n}]")


def plan_of(agents):
    steps = [PlannedStep(agent=agent.name, task="Work") for agent in agents]
    return [ev.Planned(plan=Plan(question="Work", steps=steps, source="llm"))]


async def run(*agents, earlier=None, parallel=True):
    log = earlier or plan_of(agents)
    return await ask("Work", small_model(Always("Hm")), agents=agents, earlier=log, parallel=parallel)


def outline(events):
    return [(event.type, event.position) for event in events]


async def test_steps_that_end_backwards_give_the_same_run_as_in_sequence():
    c = Worker("c")
    b = Worker("b", after=c)
    together = await run(Worker("a", after=b), b, c)
    in_order = await run(*map(Worker, "abc"), parallel=None)
    assert outline(together.events) == outline(in_order.events)
    assert {position for _, position in outline(together.events)} == {None, 1, 2, 3}
    for field in ("answer", "citations", "claims"):
        assert getattr(together.result, field) == getattr(in_order.result, field)
    assert [citation.tool for citation in together.result.citations] == ["a", "b", "c"]


@pytest.mark.parametrize(("parallel", "acts"), [(None, False), (True, True)])
async def test_the_default_is_sequence_and_an_agent_that_acts_runs_alone(parallel, acts):
    async def dawdle(_):
        await asyncio.sleep(0.01)

    agents = [Worker("a", ending=dawdle), Worker("b", ending=dawdle, acts=acts), Worker("c")]
    await run(*agents, parallel=parallel)
    assert [len(agent.contexts[0].earlier_steps) for agent in agents] == [0, 1, 2]


async def test_a_failed_step_leaves_the_others_to_answer():
    b = Worker("b", ending=FootnoterError("provider_unavailable", "Down."))
    result = (await run(Worker("a", after=b), b, Worker("c"))).result
    assert [step.status for step in result.steps] == ["answered", "failed", "answered"]
    assert result.warnings == ["b failed: Down."] and len(result.citations) == 2


async def test_a_question_back_gives_up_later_steps_before_their_side_effects_but_counts_their_calls():
    async def act(context):
        await context.commit()
        pytest.fail("it acted out of turn")

    b = Worker("b", ending=act)
    result = (await run(Worker("a", after=b, ending=Answer("Which mast?", "needs_input")), b)).result
    assert (result.status, [step.agent for step in result.steps]) == ("needs_input", ["a"])
    assert "hull" not in result.answer and result.usage.llm_calls == 2


@pytest.mark.parametrize("pausing", ["a", "b"])
async def test_a_pause_comes_in_order_and_the_log_resumes_from_any_point(pausing):
    endings = {pausing: AwaitingApproval()}
    b = Worker("b", ending=endings.get("b"))
    paused = await run(Worker("a", after=b, ending=endings.get("a")), b)
    assert (paused.result.status, len(paused.result.steps)) == ("needs_approval", int(pausing == "b"))
    whole = (await run(*map(Worker, "ab"), parallel=None)).result
    for cut in range(1, len(paused.events) + 1):
        agents = list(map(Worker, "ab"))
        resumed = await run(*agents, earlier=paused.events[:cut])
        assert resumed.result.answer == whole.answer and len(resumed.result.steps) == 2
        for context in (context for agent in agents for context in agent.contexts):
            assert {event.position for event in context.resumed} <= {context.position}


async def test_cancelling_stops_every_step():
    async def hang(_):
        await asyncio.Event().wait()

    agents, before = [Worker(name, ending=hang) for name in "abc"], asyncio.all_tasks()
    running = asyncio.create_task(run(*agents))
    await agents[-1].ended.wait()
    running.cancel()
    await asyncio.wait([running])
    assert running.cancelled() and asyncio.all_tasks() == before
