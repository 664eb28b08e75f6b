"""Makes the plan: code gathers hints, the model proposes, code checks."""

import asyncio
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from footnoter.core.documents import Document
from footnoter.core.errors import FootnoterError
from footnoter.core.model import Embedder
from footnoter.core.results import Plan, PlannedDocument, PlannedStep, Turn
from footnoter.core.words import subject_terms, terms
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning import cues
from footnoter.orchestrator.planning.analysis import MOST_STEPS, Analysis, Briefing, analyse
from footnoter.orchestrator.planning.hints import DocumentHints, gather_document_hints, planned
from footnoter.orchestrator.planning.matching import NameIndex
from footnoter.orchestrator.planning.routing import EXTERNAL, INTERNAL, Nearest, Router

_TURNS_SHOWN = 3
_SHORTLISTED_SPECIALISTS = 12
_DOCUMENTS_WHEN_UNSURE = 4
_INDEXES_KEPT = 16


@dataclass
class Planning:
    plan: Plan
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Hints:
    documents: DocumentHints
    nearest: Nearest
    previous: Turn | None
    agents: list[str]


class Planner:
    def __init__(self, embedder: Embedder | None) -> None:
        self._router = Router(embedder)
        self._indexes: OrderedDict[int, NameIndex] = OrderedDict()

    async def plan(self, job: Job) -> Planning:
        message = job.request.query
        if cues.is_small_talk(message):
            return Planning(Plan(question=message, source="direct"))
        hints = await self._gather(job)
        if job.model is None:
            return Planning(_assemble(job, hints, None))
        try:
            analysis = await analyse(_briefing(job, hints, job.model.profile.small), job.model)
            problem = "its reply could not be read"
        except FootnoterError as error:
            analysis, problem = None, error.detail.rstrip(".")
        warnings = (
            [] if analysis else [f"Planned by keyword matching, as the model's plan failed: {problem}."]
        )
        return Planning(_assemble(job, hints, analysis), warnings)

    async def _gather(self, job: Job) -> _Hints:
        message = job.request.query
        earlier = [turn for turn in job.history if turn.result.plan and turn.result.plan.steps]
        previous = earlier[-1] if earlier and cues.looks_like_follow_up(message) else None
        names = await self._names(job.documents)
        documents = await gather_document_hints(message, job.ticked, previous, names, job.library)
        nearest = await self._router.nearest(message, list(job.agents.values()))

        if nearest.called_for:
            uses_documents = cues.points_at_documents(message) or any(m.certain for m in names.match(message))
            agents = [INTERNAL] * uses_documents + nearest.called_for
        elif documents.wanted or (job.model is None and job.documents):
            agents = [INTERNAL] + [EXTERNAL] * documents.reaches_beyond
        elif previous and previous.result.plan:
            agents = [step.agent for step in previous.result.plan.steps]
        else:
            agents = [EXTERNAL if job.model else INTERNAL]
        return _Hints(documents, nearest, previous, [name for name in agents if name in job.agents])

    async def _names(self, documents: Mapping[str, Document]) -> NameIndex:
        # The library hands out the same mapping until something changes. The index keeps it alive,
        # so its id can't be reused.
        index = self._indexes.pop(id(documents), None) or await asyncio.to_thread(NameIndex, documents)
        self._indexes[id(documents)] = index
        if len(self._indexes) > _INDEXES_KEPT:
            self._indexes.popitem(last=False)
        return index


def _briefing(job: Job, hints: _Hints, small: bool) -> Briefing:
    general = [name for name in (INTERNAL, EXTERNAL) if name in job.agents]
    offered = {*general, *hints.nearest.ranked[:_SHORTLISTED_SPECIALISTS], *hints.agents}
    agents = [agent for agent in job.agents.values() if agent.name in offered]
    # A small model picks files and rewrites self-contained questions worse than code does.
    return Briefing(
        message=job.request.query,
        history=([hints.previous] if hints.previous else []) if small else job.history[-_TURNS_SHOWN:],
        agents=agents,
        shortlist=hints.agents if small and hints.agents else [agent.name for agent in agents],
        likely=hints.agents,
        chosen=[job.documents[id] for id in hints.documents.chosen if id in job.documents],
        candidates=[] if small else _candidates(job, hints.documents),
    )


def _candidates(job: Job, hints: DocumentHints) -> list[Document]:
    ids = list(hints.candidates) or list(job.documents)[-_DOCUMENTS_WHEN_UNSURE * 2 :]
    return [
        job.documents[id] for id in ids if id not in hints.chosen and job.documents[id].status != "failed"
    ]


def _assemble(job: Job, hints: _Hints, analysis: Analysis | None) -> Plan:
    small = bool(job.model and job.model.profile.small)
    question = _standalone(job, hints.previous, analysis, small)
    proposed = analysis.steps if analysis else []
    names = [step.agent for step in proposed] if analysis and not small else list(hints.agents)
    if hints.documents.chosen and set(names) <= {EXTERNAL} and INTERNAL in job.agents:
        names.insert(0, INTERNAL)
    names = list(dict.fromkeys(names))[:MOST_STEPS]
    tasks = {
        name: " ".join(dict.fromkeys(s.task for s in proposed if s.agent == name)).strip() for name in names
    }
    steps = [PlannedStep(agent=name, task=tasks[name] or question) for name in names]
    reads = any(job.agents[name].sees_documents for name in names)
    return Plan(
        question=question,
        documents=_documents(job, hints.documents, analysis.documents if analysis else []) if reads else [],
        steps=steps,
        source="llm" if analysis else "fallback" if job.model else "direct",
    )


def _standalone(job: Job, previous: Turn | None, analysis: Analysis | None, small: bool) -> str:
    message = job.request.query
    rewritten = analysis.question if analysis and job.history else ""
    if rewritten and not small:
        return rewritten
    if previous is None or previous.result.plan is None:
        return message
    earlier = previous.result.plan.question
    if rewritten and subject_terms(message) <= terms(rewritten) <= terms(f"{message} {earlier}"):
        return rewritten
    if previous.result.plan.documents and subject_terms(message):
        # The documents carry the subject, and the old question's words would pull in the old passages.
        return message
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
