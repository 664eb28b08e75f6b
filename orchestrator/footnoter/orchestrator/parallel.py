"""Lets independent steps run at once, while the log reads as if they had run in order.

A step that starts early holds its events back until those before it have finished. So a stored log has one step
open at a time, whoever reads it, and a resumed run only loses early work, which changed nothing outside.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import takewhile

from footnoter.core.events import Event, EvidenceFound, ModelCalled, Progress, ToolCalled, ToolReturned
from footnoter.core.results import Plan, PlannedStep, StepResult
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.execution import run_step
from footnoter.orchestrator.job import Job


class EarlyStep:
    def __init__(
        self, job: Job, plan: Plan, position: int, earlier: Sequence[StepResult], ledger: Ledger
    ) -> None:
        self._job = job
        self._ledger = ledger
        self._held: list[tuple[float, Event]] = []
        self._its_turn = asyncio.Event()
        own_job, own_ledger = replace(job, emit=self._emit, commit=self._commit), ledger.branch(self._emit)
        step = plan.steps[position - 1]
        self.task = asyncio.create_task(
            run_step(own_job, plan, step, earlier, own_ledger, lambda _: None, position=position)
        )

    async def catch_up(self) -> StepResult:
        """Call it once the steps before this one have finished."""
        self._its_turn.set()
        self._release(self._held)
        return await self.task

    def account(self) -> None:
        """For a step whose turn never came: what it spent and sent out still belongs in the log."""
        self._release(
            [item for item in self._held if isinstance(item[1], ModelCalled | ToolCalled | ToolReturned)]
        )

    def _emit(self, event: Event) -> None:
        if self._its_turn.is_set():
            self._pass_on(event)
        elif not isinstance(event, Progress):
            self._held.append((time.perf_counter(), event))

    async def _commit(self) -> None:
        """A side effect needs its call stored first, so none can happen out of turn."""
        await self._its_turn.wait()
        await self._job.commit()

    def _release(self, events: Sequence[tuple[float, Event]]) -> None:
        self._held = []
        for happened, event in events:
            event.at = happened - time.perf_counter()
            self._pass_on(event)

    def _pass_on(self, event: Event) -> None:
        if isinstance(event, EvidenceFound):
            self._ledger.keep(event.evidence)
        self._job.emit(event)


@asynccontextmanager
async def starting_early(
    job: Job, plan: Plan, finished: Sequence[StepResult], ledger: Ledger
) -> AsyncIterator[list[EarlyStep]]:
    """Starts the steps that may run beside the next one, and stops any that the block leaves unfinished."""
    together = list(takewhile(lambda step: _is_independent(job, step), plan.steps[len(finished) :]))
    positions = range(len(finished) + 2, len(finished) + len(together) + 1) if job.request.parallel else ()
    steps = [EarlyStep(job, plan, position, tuple(finished), ledger) for position in positions]
    try:
        yield steps
    finally:
        for step in steps:
            step.task.cancel()
        await asyncio.gather(*(step.task for step in steps), return_exceptions=True)
        for step in steps:
            step.account()


def _is_independent(job: Job, step: PlannedStep) -> bool:
    """Nothing runs beside an agent that acts either, since it often stops to ask, which would waste that work."""
    agent = job.agents.get(step.agent)
    return agent is not None and not (agent.acts or agent.sees_findings)
