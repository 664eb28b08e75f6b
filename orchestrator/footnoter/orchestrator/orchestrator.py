"""One request, one pass: plan, execute, synthesize, check."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from footnoter.agents.budget import finished_text, length_warnings
from footnoter.agents.tooling.session import AwaitingApproval
from footnoter.core.documents import Box, Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.events import AnswerDelta, AnswerReset, Event, Planned, StepFinished, StepStarted
from footnoter.core.results import Citation, Claim, Comparison, Plan, RunStatus, StepResult
from footnoter.orchestrator import small_talk
from footnoter.orchestrator.claims.answer import AnswerStream, CheckedText
from footnoter.orchestrator.claims.labelling import without_marks
from footnoter.orchestrator.claims.ledger import Ledger
from footnoter.orchestrator.comparison.steps import compare, is_a_comparison
from footnoter.orchestrator.comparison.table import TableText, nothing_to_compare
from footnoter.orchestrator.execution import run_step
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.parallel import starting_early
from footnoter.orchestrator.planning.planner import Planner
from footnoter.orchestrator.planning.routing import EXTERNAL, INTERNAL
from footnoter.orchestrator.remembering import plan_with_memory, reply_from_memory
from footnoter.orchestrator.synthesis import heading, synthesize


@dataclass
class Outcome:
    """The part of a Result that the run's earlier events don't already hold."""

    status: RunStatus
    answer: str = ""
    citations: list[Citation] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: Problem | None = None
    comparison: Comparison | None = None


async def orchestrate(job: Job, planner: Planner, earlier: Sequence[Event] = ()) -> Outcome:
    """`earlier` is the run's log so far. A resumed run keeps its plan, evidence and finished steps."""
    plan = next((event.plan for event in earlier if isinstance(event, Planned)), None)
    if plan is None:
        planning = await plan_with_memory(job, planner)
        plan = planning.plan
        job.emit(Planned(plan=plan, warnings=planning.warnings))
    if any(isinstance(event, AnswerDelta) for event in earlier):
        job.emit(AnswerReset())
    try:
        return await _Pass(job, plan, earlier).run()
    except AwaitingApproval:
        return Outcome("needs_approval")


def _unfinished_step(events: Sequence[Event]) -> Sequence[Event]:
    bounds = [index for index, event in enumerate(events) if isinstance(event, StepStarted | StepFinished)]
    if not (bounds and isinstance(events[bounds[-1]], StepStarted)):
        return ()
    # A step that started early and was given up leaves its calls behind.
    own = (None, 1 + sum(isinstance(event, StepFinished) for event in events))
    return [event for event in events[bounds[-1] :] if event.position in own]


def _asks_back(results: Sequence[StepResult]) -> bool:
    return bool(results) and results[-1].status == "needs_input"


class _Pass:
    def __init__(self, job: Job, plan: Plan, earlier: Sequence[Event]) -> None:
        self._job = job
        self._plan = plan
        self._finished = [event.step for event in earlier if isinstance(event, StepFinished)]
        self._unfinished = _unfinished_step(earlier)
        self._ledger = Ledger(job.documents, job.emit, earlier)
        self._stream = AnswerStream(job.emit)
        self._placing: dict[tuple[str | None, int | None, int], asyncio.Task[list[Box]]] = {}
        self._restart(general_knowledge=False)

    async def run(self) -> Outcome:
        try:
            return await self._outcome()
        finally:
            for source in self._ledger.sources:
                source.forget_quotes()

    async def _outcome(self) -> Outcome:
        if is_a_comparison(self._plan):
            return await self._compare()
        try:
            outcome = await (self._answer() if self._plan.steps else self._chat())
        except FootnoterError:
            # Takes back the half of a reply that was shown.
            self._stream.show("")
            raise
        self._stream.show(outcome.answer, outcome.citations)
        await self._place(outcome.citations)
        return outcome

    async def _place(self, citations: Sequence[Citation]) -> None:
        for citation in citations:
            citation.boxes = await self._boxes(citation)
            if citation.document_id and citation.page and not citation.boxes:
                place = (citation.document_id, citation.page, citation.start)
                citation.location = await self._job.library.location(*place)

    async def _chat(self) -> Outcome:
        if remembered := reply_from_memory(self._job, self._ledger.add):
            self._text.feed_as(remembered.text, "quotation")
            return replace(self._closed(), status=remembered.status)
        if self._plan.source != "direct":
            # Only the model thought this was small talk, so its reply may well state facts.
            return self._checked(await small_talk.reply(self._job, self._write))
        pieces: list[str] = []

        def write(piece: str) -> None:
            pieces.append(piece)
            self._stream.show("".join(pieces).strip())

        return Outcome("answered", await small_talk.reply(self._job, write))

    async def _compare(self) -> Outcome:
        found = await compare(self._job, self._plan, self._ledger, self._finished)
        if found.comparison.rows:
            table = TableText(found.comparison, found.notes)
            outcome = Outcome(
                "answered", table.text, found.citations, table.claims, comparison=found.comparison
            )
        else:
            outcome = Outcome("not_found", nothing_to_compare(found.comparison))
        # Shown last, so that a cancelled run never holds a table's text without its rows.
        await self._place(outcome.citations)
        self._stream.show(outcome.answer, outcome.citations)
        return replace(outcome, warnings=found.notes)

    async def _answer(self) -> Outcome:
        results = list(self._finished)
        # What it adds to a web search's results is its own knowledge, as it would be without them.
        self._restart(general_knowledge=[step.agent for step in self._plan.steps] == [EXTERNAL])
        write = self._write if len(self._plan.steps) == 1 else lambda _: None
        while len(results) < len(self._plan.steps) and not _asks_back(results):
            await self._take_steps(results, write)
        if _asks_back(results):
            return self._ask_back(results)

        answered = [result for result in results if result.status == "answered"]
        missing = [result.answer for result in results if result.status == "not_found"]
        if not answered:
            if missing:
                return Outcome("not_found", "\n\n".join(missing))
            return Outcome("failed", error=results[0].error)
        if len(results) > 1 or answered[0].by_code:
            self._restart(general_knowledge=any(result.agent == EXTERNAL for result in answered))
            outcome = await self._combine(answered)
        else:
            outcome = self._checked(answered[0].answer)
        outcome.warnings += missing
        return outcome

    async def _take_steps(self, results: list[StepResult], write: Callable[[str], None]) -> None:
        """Adds the results of the next step, and of those that may run beside it."""
        job, plan, step = self._job, self._plan, self._plan.steps[len(results)]
        resumed, self._unfinished = self._unfinished, ()
        async with starting_early(job, plan, results, self._ledger) as later:
            results.append(await run_step(job, plan, step, results, self._ledger, write, resumed))
            for early in later:
                if not _asks_back(results):
                    results.append(await early.catch_up())

    def _ask_back(self, results: Sequence[StepResult]) -> Outcome:
        """The question, after whatever has been done already."""
        done = [r for r in results[:-1] if r.status == "answered" and r.agent != INTERNAL]
        so_far, gap, question = results[-1].answer.rpartition("\n\n")
        self._write_findings([*done, results[-1].model_copy(update={"by_code": True, "answer": so_far})])
        # It claims nothing, however like a result it may sound.
        self._text.put(gap, without_marks(question))
        missing = [result.answer for result in results if result.status == "not_found"]
        return replace(self._closed(), status="needs_input", warnings=missing)

    async def _combine(self, answered: Sequence[StepResult]) -> Outcome:
        model = self._job.model
        if model is None or len(answered) == 1:
            return self._side_by_side(answered)
        if model.profile.small:
            # A small model drops facts when it retells them, so the findings stand and it only adds to them.
            self._write_findings(answered)
            if {result.agent for result in answered} != {INTERNAL, EXTERNAL}:
                return self._closed()
            self._text.put("\n\n**Taken together**\n\n")
        try:
            completion = await synthesize(self._plan.question, answered, model, self._write)
        except FootnoterError as error:
            outcome = self._side_by_side(answered)
            outcome.warnings.append(
                f"The findings could not be combined, so they stand apart: {error.detail}"
            )
            return outcome
        if not completion.text.strip():
            return self._side_by_side(answered)
        outcome = self._closed() if model.profile.small else self._checked(finished_text(completion))
        outcome.warnings += length_warnings(completion)
        return outcome

    def _side_by_side(self, answered: Sequence[StepResult]) -> Outcome:
        self._write_findings(answered)
        return self._closed()

    def _write_findings(self, answered: Sequence[StepResult]) -> None:
        self._restart(self._general_knowledge)
        for position, result in enumerate(answered):
            if len(answered) > 1:
                self._text.put("\n\n" * bool(position), f"**{heading(result)}**\n\n")
            if result.by_code:
                self._text.feed_as(result.answer, "quotation")
            else:
                self._text.feed_as(
                    result.answer, "general knowledge" if result.agent == EXTERNAL else "finding"
                )

    def _restart(self, general_knowledge: bool) -> None:
        self._general_knowledge = general_knowledge
        self._text = CheckedText(self._ledger.sources, general_knowledge)
        self._written = ""

    def _write(self, piece: str) -> None:
        self._written += piece
        self._text.feed(piece)
        self._stream.show(self._text.draft, self._text.citations)
        for citation in self._text.citations:
            self._boxes(citation)

    def _checked(self, text: str) -> Outcome:
        if text.strip() != self._written.strip():
            self._restart(self._general_knowledge)
            self._text.feed(text)
        return self._closed()

    def _closed(self) -> Outcome:
        checked = self._text.close()
        return Outcome("answered", checked.text, checked.citations, checked.claims)

    def _boxes(self, citation: Citation) -> asyncio.Task[list[Box]]:
        """Starts finding the quote on its page, so that this goes on while the model writes."""
        key = (citation.document_id, citation.page, citation.start)
        if key not in self._placing:
            self._placing[key] = asyncio.create_task(self._locate(citation))
        return self._placing[key]

    async def _locate(self, citation: Citation) -> list[Box]:
        if not (citation.document_id and citation.page):
            return []
        end = citation.start + len(citation.quote)
        return await self._job.library.locate(citation.document_id, citation.page, citation.start, end)
