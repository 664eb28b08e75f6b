"""Runs one step. A failure is a result, not a crash."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from footnoter.agents.base import Agent, Answer, Context
from footnoter.agents.documents.absence import not_found, with_thorough_offer
from footnoter.agents.documents.scope import scope_of
from footnoter.agents.tooling.session import AwaitingApproval
from footnoter.core.documents import Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event, StepFinished, StepStarted
from footnoter.core.memory import Recollection
from footnoter.core.results import Plan, PlannedStep, StepResult, Turn
from footnoter.core.watching import within
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.claims.support import Source
from footnoter.orchestrator.guesses import is_a_guess
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.remembering import with_facts_used

logger = logging.getLogger(__name__)


async def run_step(
    job: Job,
    plan: Plan,
    step: PlannedStep,
    earlier: Sequence[StepResult],
    ledger: Ledger,
    write: Callable[[str], None],
    resumed: Sequence[Event] = (),
    position: int | None = None,
) -> StepResult:
    """`resumed` holds this step's events from before a pause or a restart. One that starts early needs `position`."""
    position = position or len(earlier) + 1
    started = time.perf_counter()
    events = list(resumed)

    def emit(event: Event) -> None:
        event.position = position
        events.append(event)
        job.emit(event)

    add_evidence = partial(ledger.add, position=position)
    if not resumed:
        emit(StepStarted(agent=step.agent, task=step.task))
    context = Context(
        request=job.request,
        question=plan.question,
        model=job.model and job.model.reporting_to(emit),
        history=job.history,
        earlier_steps=tuple(earlier),
        library=job.library,
        documents=[job.documents[item.id] for item in plan.documents if item.id in job.documents],
        add_evidence=add_evidence,
        write=write,
        emit=emit,
        position=position,
        earlier_evidence=[source.evidence for source in ledger.sources],
        resumed=resumed,
        commit=job.commit,
        memory=job.memory,
    )
    error = None
    known = len(ledger.sources)
    try:
        if (agent := job.agents.get(step.agent)) is None:
            raise FootnoterError("unknown_agent", "It is no longer installed. Ask again.")
        with within(position):
            answer = await agent.run(step.task, _as_seen_by(agent, context, job))
        if not answer.text.strip():
            raise FootnoterError("empty_reply", "The model wrote nothing. Ask again, or try another model.")
        if _is_a_guess(answer, step.task, context, ledger.sources[known:]):
            answer = with_thorough_offer(not_found(answer.coverage))
        if agent.acts:
            answer = with_facts_used(answer, job, events, add_evidence)
    except AwaitingApproval:
        raise
    except FootnoterError as failure:
        error = Problem(code=failure.code, detail=failure.detail)
    except Exception as failure:
        logger.exception("%s failed", step.agent)
        error = Problem(code="agent_failed", detail=f"{type(failure).__name__}: {failure}")
    if error:
        answer = Answer("", warnings=[f"{step.agent} failed: {error.detail}"])
    result = StepResult(
        agent=step.agent,
        task=step.task,
        status="failed" if error else answer.status,
        answer=answer.text,
        seconds=round(time.perf_counter() - started, 3),
        error=error,
        by_code=answer.by_code,
        from_web=answer.from_web,
    )
    emit(StepFinished(step=result, coverage=list(answer.coverage), warnings=list(answer.warnings)))
    return result


def _as_seen_by(agent: Agent, context: Context, job: Job) -> Context:
    if agent.sees_documents:
        return context
    context = replace(context, library=None, documents=())
    if agent.sees_findings:
        return context
    private = {name for name, other in job.agents.items() if other.sees_documents or other.sees_findings}
    steps = tuple(step for step in context.earlier_steps if step.agent not in private)
    return replace(
        context,
        history=turns_without_documents(job.history),
        earlier_steps=steps,
        earlier_evidence=(),
        memory=memory_without_documents(job.memory),
    )


def turns_without_documents(history: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in history if not (turn.result.plan and turn.result.plan.documents)]


def memory_without_documents(memory: Recollection) -> Recollection:
    return replace(memory, summary=[line for line in memory.summary if not line.about_documents])


def _is_a_guess(answer: Answer, task: str, context: Context, sources: Sequence[Source]) -> bool:
    if answer.by_code or answer.status != "answered":
        return False
    if not (answer.coverage and context.model and context.model.profile.small):
        return False
    return is_a_guess(task, answer.text, sources, is_pointed=scope_of(task, context.documents) == "fact")
