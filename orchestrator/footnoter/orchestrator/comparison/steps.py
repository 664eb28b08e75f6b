"""Runs a plan whose documents have roles, and writes its answer."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from footnoter.core.documents import Document
from footnoter.core.errors import FootnoterError
from footnoter.core.events import StepFinished, StepStarted
from footnoter.core.results import Citation, Comparison, Plan, StepResult
from footnoter.core.watching import within
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.claims.support import Source, find_support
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
    """The first step reads the documents. A second asks the model for the rules, if no document holds them.

    A resumed run reads again, which changes nothing outside, and keeps the model's list.
    """
    reading, *asking = plan.steps
    results = list(finished)
    if not results:
        job.emit(StepStarted(agent=reading.agent, task=reading.task, position=1))
    started, check = time.perf_counter(), Check(job)
    subjects, rules = _documents(job, plan, "subject"), _documents(job, plan, "rules")
    if len(subjects) + len(rules) < len(plan.documents):
        raise FootnoterError("unknown_document", "One of the documents has been deleted. Ask again.")
    with within(None if results else 1):
        await check.read(subjects, rules)
        comparison = await check.against_rules(plan.question) if rules else None
    if not results:
        summary = tally(comparison.rows) if comparison else "Read, to be set beside the model's list."
        seconds = round(time.perf_counter() - started, 3)
        results.append(
            StepResult(
                **reading.model_dump(), status="answered", answer=summary, seconds=seconds, by_code=True
            )
        )
        job.emit(StepFinished(step=results[0], coverage=check.coverage(), position=1))
    for step in asking[len(results) - 1 :]:
        results.append(await run_step(job, plan, step, results, ledger, lambda _: None))
    comparison = comparison or await check.against_recall("\n".join(result.answer for result in results[1:]))
    citations = check.footnotes.citations()
    _cite_the_web(comparison, [source for source in ledger.sources if source.evidence.url], citations)
    ledger.add(check.footnotes.evidence())
    return Compared(comparison, citations, check.notes)


def _cite_the_web(comparison: Comparison, pages: Sequence[Source], citations: list[Citation]) -> None:
    """A search result is no rule book, so a row that one bears out is still to verify."""
    for row in comparison.rows if pages else ():
        for quote in find_support(f"{row.requirement}: {row.required}", pages):
            page, n = quote.source.evidence, len(citations) + 1
            citations.append(Citation(n=n, quote=quote.text, start=quote.start, tool=page.tool, url=page.url))
            row.required_citations = [*row.required_citations, n]


def _documents(job: Job, plan: Plan, role: str) -> list[Document]:
    return [
        job.documents[item.id] for item in plan.documents if item.role == role and item.id in job.documents
    ]
