"""Runs a plan whose documents have roles, and writes its answer."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from footnoter.agents.requirements import asks_for_requirements
from footnoter.core.documents import Document
from footnoter.core.events import StepFinished, StepStarted
from footnoter.core.results import Citation, Comparison, Plan, StepResult
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.comparison.check import Check
from footnoter.orchestrator.comparison.table import tally
from footnoter.orchestrator.execution import run_step
from footnoter.orchestrator.job import Job


@dataclass(frozen=True)
class Compared:
    comparison: Comparison
    citations: list[Citation]
    notes: list[str]


def is_a_comparison(plan: Plan) -> bool:
    return any(document.role for document in plan.documents)


async def compare(job: Job, plan: Plan, ledger: Ledger, finished: Sequence[StepResult]) -> Compared:
    """The last step is the check. One before it asks the model for the rules, if no document holds them.

    A resumed run keeps the model's list and checks again, which changes nothing outside.
    """
    *asking, checking = plan.steps
    results = list(finished[: len(asking)])
    for step in asking[len(results) :]:
        results.append(await run_step(job, plan, step, results, ledger, lambda _: None))
    is_new = len(finished) < len(plan.steps)
    if is_new:
        job.emit(StepStarted(agent=checking.agent, task=checking.task))
    started, check = time.perf_counter(), Check(job)
    subjects, rules = _documents(job, plan, "subject"), _documents(job, plan, "rules")
    if not subjects:
        comparison = Comparison(subject="the document, which has been deleted", rows=[])
    elif rules:
        comparison = await check.against_rules(subjects, rules, plan.question)
    else:
        listing = "\n".join(result.answer for result in results if asks_for_requirements(result.task))
        comparison = await check.against_recall(subjects, listing)
    ledger.add(check.footnotes.evidence())
    if is_new:
        result = StepResult(
            agent=checking.agent,
            task=checking.task,
            status="answered" if comparison.rows else "not_found",
            answer=tally(comparison.rows),
            seconds=round(time.perf_counter() - started, 3),
            by_code=True,
        )
        job.emit(StepFinished(step=result, coverage=check.coverage()))
    return Compared(comparison, check.footnotes.citations(), check.notes)


def _documents(job: Job, plan: Plan, role: str) -> list[Document]:
    return [
        job.documents[item.id] for item in plan.documents if item.role == role and item.id in job.documents
    ]
