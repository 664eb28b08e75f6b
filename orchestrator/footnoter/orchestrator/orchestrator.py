"""One request, one pass: plan, execute, synthesize, check."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from footnoter.agents.budget import length_warnings
from footnoter.core.documents import Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.events import AnswerDelta, AnswerReset, Event, Planned, StepFinished
from footnoter.core.results import Citation, Claim, Plan, RunStatus, StepResult
from footnoter.orchestrator import small_talk
from footnoter.orchestrator.claims.answer import AnswerStream, CheckedText
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.execution import run_step
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning.planner import Planner
from footnoter.orchestrator.planning.routing import EXTERNAL
from footnoter.orchestrator.synthesis import side_by_side, synthesize


@dataclass
class Outcome:
    """The part of a Result that the run's earlier events don't already hold."""

    status: RunStatus
    answer: str = ""
    citations: list[Citation] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: Problem | None = None


async def orchestrate(job: Job, planner: Planner, earlier: Sequence[Event] = ()) -> Outcome:
    """`earlier` is the run's log so far. A resumed run keeps its plan, evidence and finished steps."""
    plan = next((event.plan for event in earlier if isinstance(event, Planned)), None)
    if plan is None:
        planning = await planner.plan(job)
        plan = planning.plan
        job.emit(Planned(plan=plan, warnings=planning.warnings))
    if any(isinstance(event, AnswerDelta) for event in earlier):
        job.emit(AnswerReset())
    return await _Pass(job, plan, earlier).run()


class _Pass:
    def __init__(self, job: Job, plan: Plan, earlier: Sequence[Event]) -> None:
        self._job = job
        self._plan = plan
        self._finished = [event.step for event in earlier if isinstance(event, StepFinished)]
        self._ledger = Ledger(job.documents, job.emit, earlier)
        self._stream = AnswerStream(job.emit)
        self._restart(general_knowledge=None)

    async def run(self) -> Outcome:
        outcome = await (self._answer() if self._plan.steps else self._chat())
        self._stream.show(outcome.answer, outcome.citations)
        await asyncio.gather(*map(self._place, outcome.citations))
        return outcome

    async def _chat(self) -> Outcome:
        if self._plan.source != "direct":
            # Only the model thought this was small talk, so its reply may well state facts.
            return self._checked(await small_talk.reply(self._job, self._write))
        pieces: list[str] = []

        def write(piece: str) -> None:
            pieces.append(piece)
            self._stream.show("".join(pieces).strip())

        return Outcome("answered", await small_talk.reply(self._job, write))

    async def _answer(self) -> Outcome:
        results = list(self._finished)
        write = self._write if len(self._plan.steps) == 1 else lambda _: None
        for step in self._plan.steps[len(results) :]:
            results.append(await run_step(self._job, self._plan, step, results, self._ledger, write))
            if results[-1].status == "needs_input":
                return Outcome("needs_input", results[-1].answer)

        answered = [result for result in results if result.status == "answered"]
        missing = [result.answer for result in results if result.status == "not_found"]
        if not answered:
            if missing:
                return Outcome("not_found", "\n\n".join(missing))
            return Outcome("failed", error=results[0].error)
        if len(results) > 1:
            self._restart(general_knowledge=True if any(r.agent == EXTERNAL for r in answered) else None)
        outcome = await self._combine(answered) if len(answered) > 1 else self._checked(answered[0].answer)
        outcome.warnings += missing
        return outcome

    async def _combine(self, answered: Sequence[StepResult]) -> Outcome:
        model = self._job.model
        findings = side_by_side(answered)
        if model is None:
            return self._checked(findings)
        # A small model drops facts when it retells them, so the findings stand and it only adds to them.
        opening = f"{findings}\n\n**Taken together**\n\n" if model.profile.small else ""
        self._write(opening)
        try:
            completion = await synthesize(self._plan.question, answered, model, self._write)
        except FootnoterError as error:
            outcome = self._checked(findings)
            outcome.warnings.append(
                f"The findings could not be combined, so they stand apart: {error.detail}"
            )
            return outcome
        outcome = self._checked(opening + completion.text if completion.text.strip() else findings)
        outcome.warnings += length_warnings(completion)
        return outcome

    def _restart(self, general_knowledge: bool | None) -> None:
        self._general_knowledge = general_knowledge
        self._text = CheckedText(self._ledger.sources, general_knowledge)
        self._written = ""

    def _write(self, piece: str) -> None:
        self._written += piece
        self._text.feed(piece)
        self._stream.show(self._text.draft, self._text.citations)

    def _checked(self, text: str) -> Outcome:
        if text.strip() != self._written.strip():
            self._restart(self._general_knowledge)
            self._text.feed(text)
        checked = self._text.close()
        return Outcome("answered", checked.text, checked.citations, checked.claims)

    async def _place(self, citation: Citation) -> None:
        if citation.document_id and citation.page:
            end = citation.start + len(citation.quote)
            citation.boxes = await self._job.library.locate(
                citation.document_id, citation.page, citation.start, end
            )
