"""Orchestrates so that nothing reaches the run's log before the filter has read it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from footnoter.core.events import AnswerDelta, Event
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.orchestrator import Outcome, orchestrate
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.screening.screen import Screen
from footnoter.runs.screening.texts import FilteredTexts

# How long a stopped run waits for its last events. Losing them is no worse than a crash a moment earlier.
_GRACE_SECONDS = 1


async def orchestrate_screened(
    screen: Screen, job: Job, planner: Planner, earlier: Sequence[Event] = ()
) -> Outcome:
    if not screen.reads_answers:
        return await orchestrate(job, planner, earlier)
    texts, waiting = FilteredTexts(screen), asyncio.Queue[Event]()

    def hold(event: Event) -> None:
        # A filter can't judge half an answer, so there is no draft.
        if not isinstance(event, AnswerDelta):
            waiting.put_nowait(event)

    async def pass_on() -> None:
        while True:
            job.emit(await texts.event(await waiting.get()))
            waiting.task_done()

    async def caught_up(seconds: float | None = None) -> None:
        emptied = asyncio.create_task(waiting.join())
        try:
            await asyncio.wait([emptied, passing], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            emptied.cancel()
        if passing.done():
            passing.result()

    async def commit() -> None:
        await caught_up()
        if texts.failure:
            raise texts.failure
        await job.commit()

    passing = asyncio.create_task(pass_on())
    try:
        outcome = await orchestrate(replace(job, emit=hold, commit=commit), planner, earlier)
        await caught_up()
    except BaseException:
        await caught_up(_GRACE_SECONDS)
        raise
    finally:
        passing.cancel()
    outcome = await texts.outcome(outcome)
    if outcome.answer:
        job.emit(AnswerDelta(text=outcome.answer, citations=outcome.citations))
    return outcome
