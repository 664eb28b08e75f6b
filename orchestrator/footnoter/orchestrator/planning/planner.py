"""Makes the plan: code gathers hints, the model proposes, code checks."""

import asyncio
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from footnoter.agents.documents.selection import topic_of, without_file_names
from footnoter.agents.intents import Intents
from footnoter.agents.tooling.agent import ToolAgent
from footnoter.core.documents import Document
from footnoter.core.errors import FootnoterError, TryLater
from footnoter.core.results import Plan, PlannedDocument, PlannedStep, PlanSource, ToolCall, Turn
from footnoter.core.words import subject_terms, terms
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning import cues
from footnoter.orchestrator.planning.analysis import MOST_STEPS, Analysis, Briefing, analyse
from footnoter.orchestrator.planning.compliance import plan_comparison
from footnoter.orchestrator.planning.hints import DocumentHints, planned
from footnoter.orchestrator.planning.matching import NameIndex
from footnoter.orchestrator.planning.routing import EXTERNAL, INTERNAL
from footnoter.orchestrator.planning.suggestion import Suggestion, suggest

_TURNS_SHOWN = 3
_SHORTLISTED_SPECIALISTS = 24
_DOCUMENTS_WHEN_UNSURE = 4
_INDEXES_KEPT = 16


@dataclass
class Planning:
    plan: Plan
    warnings: list[str] = field(default_factory=list)


class Planner:
    def __init__(self, intents: Intents) -> None:
        self._intents = intents
        self._indexes: OrderedDict[str, NameIndex] = OrderedDict()

    async def plan(self, job: Job) -> Planning:
        if job.history and job.history[-1].result.plan is None and cues.asks_to_repeat(job.request.query):
            request = job.request.model_copy(update={"query": job.history[-1].query})
            job = replace(job, request=request, history=job.history[:-1])
        names = await self._names(job.documents)
        comparison = await plan_comparison(job, names)
        if comparison and (job.model is None or cues.asks_to_repeat(job.request.query)):
            return Planning(*comparison)
        if not comparison and (plan := _without_analysis(job)):
            return Planning(plan)
        suggestion = await suggest(job, self._intents, names)
        if job.pinned:
            reading = (
                {INTERNAL: suggestion.tasks[INTERNAL]}
                if len(suggestion.tasks) > 1 and INTERNAL in suggestion.tasks
                else {}
            )
            suggestion.tasks = reading | {job.pinned: [job.request.query]}
            suggestion.previous = None
        if job.model is None or job.pinned:
            return Planning(_assemble(job, suggestion, None, "direct"))
        briefing = _briefing(job, suggestion, job.model.profile.small)
        try:
            analysis = await analyse(replace(briefing, compares=False) if comparison else briefing, job.model)
            problem = "its reply could not be read"
        except TryLater:
            raise
        except FootnoterError as error:
            analysis, problem = None, error.detail.rstrip(".")
        source: PlanSource = "llm" if analysis else "fallback"
        warnings = (
            [] if analysis else [f"Planned by keyword matching, as the model's plan failed: {problem}."]
        )
        if comparison and not _needs_other_agents(job, analysis):
            plan, notes = comparison
            return Planning(plan.model_copy(update={"source": source}), [*warnings, *notes])
        return Planning(_assemble(job, suggestion, analysis, source), warnings)

    async def _names(self, documents: Mapping[str, Document]) -> NameIndex:
        # A library is known by its oldest document, and hands out the same mapping until something changes.
        library = next(iter(documents), "")
        index = self._indexes.get(library)
        if index is None or index.documents is not documents:
            index = await asyncio.to_thread(NameIndex, documents, index)
        self._indexes[library] = index
        self._indexes.move_to_end(library)
        if len(self._indexes) > _INDEXES_KEPT:
            self._indexes.popitem(last=False)
        return index


def _needs_other_agents(job: Job, analysis: Analysis | None) -> bool:
    """A capable model may see that a message which reads like a comparison is work for a tool or a plugin."""
    if analysis is None or analysis.salvaged or (job.model and job.model.profile.small):
        return False
    return any(step.agent not in (INTERNAL, EXTERNAL) for step in analysis.steps)


def _without_analysis(job: Job) -> Plan | None:
    """Small talk, "do it again", "and in Vienna?", and the reply to a question that an agent asked."""
    message = job.request.query
    last = job.history[-1].result if job.history else None
    if last and last.plan and all(step.agent in job.agents for step in last.plan.steps):
        if last.plan.steps and cues.asks_to_repeat(message):
            return last.plan.model_copy(update={"source": "direct"})
        if last.status == "answered" and (question := _spelt_out(job, last.plan, last.tool_calls)):
            step = PlannedStep(agent=last.plan.steps[0].agent, task=question)
            return Plan(question=question, steps=[step], source="direct")
        if last.status == "needs_input" and not cues.changes_the_subject(message, last.answer):
            question = f"{last.plan.question}\n{message}"
            # Steps before the one that asked have acted already. Only reading is worth doing again.
            asker = len(last.steps) - 1
            steps = [
                PlannedStep(agent=step.agent, task=question if step.task == last.plan.question else step.task)
                for position, step in enumerate(last.plan.steps)
                if position >= asker or step.agent == INTERNAL
            ]
            return Plan(question=question, documents=last.plan.documents, steps=steps, source="direct")
    return Plan(question=message, source="direct") if cues.is_small_talk(message) else None


def _spelt_out(job: Job, plan: Plan, calls: Sequence[ToolCall]) -> str | None:
    """A capable model reads "and in Vienna?" against the conversation. A small one is shown none."""
    agent = job.agents[plan.steps[0].agent] if len(plan.steps) == 1 else None
    if (
        isinstance(agent, ToolAgent)
        and job.pinned in (None, agent.name)
        and job.model
        and job.model.profile.small
    ):
        return agent.spelt_out(job.request.query, plan.question, calls)
    return None


def _briefing(job: Job, suggestion: Suggestion, small: bool) -> Briefing:
    likely = list(suggestion.tasks)
    # Reading is a small model's main cost, so it is told of a specialist only when it has a tie to break.
    offered = {
        INTERNAL,
        EXTERNAL,
        *(() if small else [*suggestion.ranked[:_SHORTLISTED_SPECIALISTS], *likely]),
    }
    tied = [*likely, *suggestion.rivals] if len(likely) == 1 and suggestion.rivals else []
    agents = [agent for agent in job.agents.values() if agent.name in offered]
    previous = (
        [suggestion.previous] if suggestion.previous and not suggestion.previous.result.tool_calls else []
    )
    # A small model picks files and rewrites self-contained questions worse than code does.
    return Briefing(
        message=job.request.query,
        history=previous if small else job.history[-_TURNS_SHOWN:],
        agents=agents,
        shortlist=[*likely, *suggestion.rivals] if small and likely else [agent.name for agent in agents],
        likely=likely,
        chosen=[job.documents[id] for id in suggestion.documents.chosen if id in job.documents],
        candidates=[] if small else _candidates(job, suggestion.documents),
        compares=suggestion.documents.reaches_beyond and likely == [INTERNAL, EXTERNAL],
        contenders=[job.agents[name] for name in dict.fromkeys(tied) if small and name not in offered],
    )


def _candidates(job: Job, hints: DocumentHints) -> list[Document]:
    ids = list(hints.candidates) or list(job.documents)[-_DOCUMENTS_WHEN_UNSURE * 2 :]
    return [
        job.documents[id] for id in ids if id not in hints.chosen and job.documents[id].status != "failed"
    ]


def _assemble(job: Job, suggestion: Suggestion, analysis: Analysis | None, source: PlanSource) -> Plan:
    small = bool(job.model and job.model.profile.small)
    proposed = analysis.steps if analysis else []
    names = [step.agent for step in proposed]
    # A small model only breaks a tie between two readings of a single request.
    settles_a_tie = len(suggestion.tasks) == len(names) == 1 and names[0] in suggestion.rivals
    if analysis is None or (small and not settles_a_tie):
        names = list(suggestion.tasks)
    if analysis and analysis.salvaged:
        # Prose may name an agent only to rule it out.
        names = [name for name in names if not job.agents[name].acts or name in suggestion.tasks] or list(
            suggestion.tasks
        )
    none_reads = all(name == EXTERNAL or job.agents[name].acts for name in names)
    asked_for = len(suggestion.tasks) > 1 or set(names) <= {EXTERNAL}
    if INTERNAL in suggestion.tasks and suggestion.documents.chosen and none_reads and asked_for:
        names.insert(0, INTERNAL)
    names = list(dict.fromkeys(names))[:MOST_STEPS]
    reads = any(job.agents[name].sees_documents for name in names)
    documents = _documents(job, suggestion.documents, analysis.documents if analysis else []) if reads else []
    question = _standalone(
        job,
        suggestion.previous,
        analysis,
        names,
        [job.documents[d.id] for d in documents if d.id in job.documents],
    )

    def task(name: str) -> str:
        written = " ".join(dict.fromkeys(step.task for step in proposed if step.agent == name)).strip()
        own_parts = ". ".join(suggestion.tasks.get(name, ())) if len(names) > 1 else ""
        return written or own_parts or question

    steps = [PlannedStep(agent=name, task=task(name)) for name in names]
    return Plan(question=question, documents=documents, steps=steps, source=source)


def _standalone(
    job: Job,
    previous: Turn | None,
    analysis: Analysis | None,
    agents: Sequence[str],
    documents: Sequence[Document],
) -> str:
    message = job.request.query
    # A tool takes its values from the person's own words, and resolves "that one" against earlier results.
    if any(job.agents[name].acts for name in agents):
        return message
    rewritten = analysis.question if analysis and job.history else ""
    if rewritten and job.model and not job.model.profile.small:
        return rewritten
    if previous is None or previous.result.plan is None:
        return message
    earlier = previous.result.plan.question
    if rewritten and subject_terms(message) < terms(rewritten) <= terms(f"{message} {earlier}"):
        return rewritten
    if previous.result.plan.documents and topic_of(message, documents):
        # The documents carry the subject, and the old question's words would pull in the old passages.
        return message
    before = [job.documents[d.id] for d in previous.result.plan.documents if d.id in job.documents]
    if before and documents and before[0] not in documents:
        # "And in Japan?" asks the same of another file.
        return without_file_names(earlier, before, wherever=True)
    return f"{message} (following on from: {previous.query[:300]})"


def _documents(job: Job, hints: DocumentHints, picked: Sequence[str]) -> list[PlannedDocument]:
    chosen = dict(hints.chosen)
    wanted = {name.casefold() for name in picked}
    for document in job.documents.values() if wanted else ():
        if document.status != "failed" and (document.filename.casefold() in wanted or document.id in wanted):
            chosen.setdefault(document.id, planned(document, "chosen by the model"))
    if chosen:
        return list(chosen.values())
    if hints.candidates and subject_terms(job.request.query):
        return list(hints.candidates.values())[:_DOCUMENTS_WHEN_UNSURE]
    usable = [document for document in job.documents.values() if document.status != "failed"]
    reason = "no file was named" if len(usable) <= _DOCUMENTS_WHEN_UNSURE else "among the latest uploads"
    return [planned(document, reason) for document in usable[-_DOCUMENTS_WHEN_UNSURE:]]
