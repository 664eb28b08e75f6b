"""Runs one step. A failure is a result, not a crash."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from footnoter.agents.base import Answer, Context
from footnoter.agents.internal import not_found
from footnoter.core.documents import Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.events import StepFinished, StepStarted
from footnoter.core.results import Plan, PlannedStep, StepResult, Turn
from footnoter.orchestrator.claims.answer import CheckedText
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.job import Job

logger = logging.getLogger(__name__)


async def run_step(
    job: Job,
    plan: Plan,
    step: PlannedStep,
    earlier: Sequence[StepResult],
    ledger: Ledger,
    write: Callable[[str], None],
) -> StepResult:
    job.emit(StepStarted(agent=step.agent, task=step.task))
    started = time.perf_counter()
    agent = job.agents[step.agent]
    context = Context(
        request=job.request,
        question=plan.question,
        model=job.model,
        history=job.history,
        earlier_steps=tuple(earlier),
        library=job.library,
        documents=[job.documents[item.id] for item in plan.documents if item.id in job.documents],
        add_evidence=ledger.add,
        write=write,
        emit=job.emit,
    )
    error = None
    known = len(ledger.sources)
    try:
        answer = await agent.run(
            step.task, context if agent.sees_documents else _without_documents(context, job)
        )
        if _is_a_guess(answer, job, ledger, known):
            answer = not_found(answer.coverage)
    except FootnoterError as failure:
        error = Problem(code=failure.code, detail=failure.detail)
    except Exception as failure:
        logger.exception("%s failed", agent.name)
        error = Problem(code="agent_failed", detail=f"{type(failure).__name__}: {failure}")
    if error:
        answer = Answer("", warnings=[f"{agent.name} failed: {error.detail}"])
    result = StepResult(
        agent=step.agent,
        task=step.task,
        status="failed" if error else answer.status,
        answer=answer.text,
        seconds=round(time.perf_counter() - started, 3),
        error=error,
    )
    job.emit(StepFinished(step=result, coverage=list(answer.coverage), warnings=list(answer.warnings)))
    return result


def _without_documents(context: Context, job: Job) -> Context:
    return replace(
        context,
        library=None,
        documents=(),
        history=turns_without_documents(job.history),
        earlier_steps=tuple(s for s in context.earlier_steps if not job.agents[s.agent].sees_documents),
    )


def turns_without_documents(history: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in history if not (turn.result.plan and turn.result.plan.documents)]


def _is_a_guess(answer: Answer, job: Job, ledger: Ledger, known: int) -> bool:
    """A small model's answer from documents that bear none of it out.

    A capable model's is kept, marked unsupported: it may be a sum or a translation, which code can't check.
    """
    if not (answer.coverage and answer.status == "answered" and job.model and job.model.profile.small):
        return False
    checked = CheckedText(ledger.sources[known:])
    checked.feed(answer.text)
    return not checked.close().citations
