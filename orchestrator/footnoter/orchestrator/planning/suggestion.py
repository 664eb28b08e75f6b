"""The plan that code alone would make. It guides the model, checks it, and stands in when it fails."""

import re
from dataclasses import dataclass, field

from footnoter.agents.intents import Intents
from footnoter.agents.tooling.wording import FILE_NAME, INTO_A_FILE, QUOTED
from footnoter.core.clauses import asks_to_know, clauses
from footnoter.core.documents import Document
from footnoter.core.payloads import without_payload
from footnoter.core.results import Turn
from footnoter.core.words import subject_terms
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning import cues
from footnoter.orchestrator.planning.hints import DocumentHints, gather_document_hints, planned
from footnoter.orchestrator.planning.matching import NameIndex
from footnoter.orchestrator.planning.routing import EXTERNAL, INTERNAL, SURE, Part, route

_PLAINLY_GENERAL = -0.25
_PLAINLY_DOCUMENTS = 0.25
_DETAILS_TASK = "In one or two sentences, which of its details matter for this: {}"


@dataclass
class Suggestion:
    documents: DocumentHints
    # The turn that the message follows up, if it looks like a follow-up.
    previous: Turn | None
    # Every specialist, nearest first.
    ranked: list[str]
    # The agents in order, each with the parts of the message that are its own.
    tasks: dict[str, list[str]] = field(default_factory=dict)
    # Agents that came a close second.
    rivals: list[str] = field(default_factory=list)

    def give(self, agent: str, text: str) -> None:
        self.tasks.setdefault(agent, []).append(text)


async def suggest(job: Job, intents: Intents, names: NameIndex) -> Suggestion:
    message, uploads = _with_uploads_as_documents(job)
    earlier = [turn for turn in job.history if turn.result.plan and turn.result.plan.steps]
    previous = earlier[-1] if earlier and cues.looks_like_follow_up(message) else None
    routing = await route(message, list(job.agents.values()), intents)
    leaning = max((part.leaning for part in routing.parts), default=0)
    about = _about(message)
    documents = await gather_document_hints(about, job.ticked, previous, names, job.library, leaning)
    documents.chosen = {d.id: planned(d, "named in the question") for d in uploads} | documents.chosen
    # After an answer from elsewhere, "the CEO" is that of whatever it was about.
    if cues.leaves_out_whose(message) and all(
        t.result.plan and t.result.plan.documents for t in earlier[-1:]
    ):
        documents.wanted = True
    suggestion = Suggestion(documents, previous, routing.ranked)

    if previous and previous.result.tool_calls and _carries_on_acting(message, routing.parts):
        for step in previous.result.steps:
            if step.agent in job.agents and job.agents[step.agent].acts:
                suggestion.give(step.agent, message)
        if suggestion.tasks:
            return suggestion

    for part in routing.parts or ([Part(message)] if documents.wanted and not job.ticked else []):
        own = documents
        if len(routing.parts) > 1:
            own = await gather_document_hints(_about(part.text), [], None, names, job.library, part.leaning)
        _assign(part, own, suggestion, job, names)
    # Documents come first, since the other agents may need what they say.
    order = sorted(suggestion.tasks, key=lambda name: name != INTERNAL)
    suggestion.tasks = {name: suggestion.tasks[name] for name in order if name in job.agents}
    suggestion.rivals = [name for name in suggestion.rivals if name in job.agents and name not in order]
    return suggestion


def _about(text: str) -> str:
    """The words that may speak of the library: not a working file's name, nor text that is handed over."""
    return cues.without_working_files(without_payload(text))


def _with_uploads_as_documents(job: Job) -> tuple[str, list[Document]]:
    """ "notes.md" is a working file, unless the library has one of that name and it is not being written to."""
    message = job.request.query
    named = {n.casefold() for n in FILE_NAME.findall(message)} - {
        n.casefold() for n in INTO_A_FILE.findall(message)
    }
    uploads = (
        [d for d in job.documents.values() if d.filename.casefold() in named and d.status != "failed"]
        if named
        else []
    )
    for document in uploads:
        title = document.filename.rpartition(".")[0]
        pattern = rf"(?<![\w./-]){re.escape(document.filename)}\b"
        message = re.sub(pattern, f"the {title} document", message, flags=re.IGNORECASE)
    return message, uploads


def _assign(part: Part, own: DocumentHints, suggestion: Suggestion, job: Job, names: NameIndex) -> None:
    """`own` is what this part alone says about documents."""
    about = _about(part.text)
    # "Will it rain where the invitation says?" is a question, but not one that the invitation answers.
    looks_up = bool(
        part.specialist
        and part.claimed
        and part.score >= 1.5 * SURE
        and job.agents[part.specialist].takes_question(part.text)
    )
    if looks_up:
        about = about.partition(" about ")[0]
    points = cues.points_at_documents(about) or any(match.certain for match in names.match(about))
    has_documents = own.wanted or bool(job.ticked)
    after_documents = INTERNAL in suggestion.tasks
    refers_back = cues.looks_like_follow_up(part.text) and part.leaning > _PLAINLY_GENERAL
    acting = [name for name in suggestion.tasks if name in job.agents and job.agents[name].acts]

    # "Round it to two places", after a question about a document, is part of that question.
    is_aside = (
        after_documents
        and not part.claimed
        and not cues.computes_with_a_result(part.text)
        and (cues.is_about_the_answer(part.text) or (bool(part.specialist) and part.score < SURE))
    )
    # "How many seconds are in 3.5 hours?" shares its words with many a document.
    is_chance = (
        own.rests_on_words and not (points or job.ticked) and job.model and cues.has_a_figure(part.text)
    )
    stays = is_aside or (
        has_documents and not (is_chance or (looks_up and job.model)) and _is_for_documents(part, points, job)
    )
    if part.specialist and not (stays and job.agents[part.specialist].acts):
        if job.documents and (points or (not looks_up and _draws_on_documents(part, own))):
            described = {document.id: document for document in own.described}
            suggestion.documents.chosen = suggestion.documents.chosen or own.chosen or described
            suggestion.give(INTERNAL, cues.question_behind(part.text) or _DETAILS_TASK.format(part.text))
        suggestion.give(part.specialist, part.text)
    elif has_documents or is_aside or (suggestion.documents.wanted and refers_back) or not _knows_more(job):
        suggestion.documents.chosen = suggestion.documents.chosen or own.chosen
        suggestion.give(INTERNAL, part.text)
        if (own.reaches_beyond or suggestion.documents.reaches_beyond) and _knows_more(job):
            suggestion.give(EXTERNAL, part.text)
        return
    elif acting and part.leaning > 0:
        # It is about the person's own affairs, and no document answers it.
        suggestion.give(acting[-1], part.text)
    elif suggestion.previous and suggestion.previous.result.plan:
        for step in suggestion.previous.result.plan.steps:
            acts = step.agent in job.agents and job.agents[step.agent].acts
            suggestion.give(EXTERNAL if acts else step.agent, part.text)
    else:
        suggestion.give(EXTERNAL, part.text)
    if part.rival:
        suggestion.rivals.append(part.rival)


def _knows_more(job: Job) -> bool:
    """Whether there is anything to answer from but the documents."""
    return job.model is not None or (EXTERNAL in job.agents and job.agents[EXTERNAL].searches_the_web)


def _draws_on_documents(part: Part, own: DocumentHints) -> bool:
    """ "Save the kettle's price" names no document, but only one can supply the value."""
    has_another_source = bool(QUOTED.search(part.text)) or cues.reads_a_working_file(part.text)
    sounds_like_it = (
        bool(own.chosen)
        and not own.rests_on_words
        and part.leaning > _PLAINLY_DOCUMENTS
        and not asks_to_know(part.text)
    )
    passes_a_fact_on = own.chosen and len(subject_terms(cues.question_behind(part.text))) > 2
    return bool(own.described or sounds_like_it or passes_a_fact_on) and not has_another_source


def _is_for_documents(part: Part, points_at_one: bool, job: Job) -> bool:
    """ "How much is the fee?" sounds like a job for a tool, but not when a document is there to answer it."""
    if job.model is None:
        return True
    if (
        cues.without_working_files(part.text) != part.text
        or cues.is_a_sum(part.text)
        or cues.computes_with_a_result(part.text)
    ):
        return False
    if any(map(asks_to_know, clauses(part.text.replace(": ", ". ")))):
        return points_at_one or part.score < 2 * SURE
    return not part.claimed and part.score < SURE


def _carries_on_acting(message: str, parts: list[Part]) -> bool:
    """ "Book that one" belongs to whichever agent found it."""
    return cues.points_at_a_result(message) or (
        all(p.specialist is None for p in parts) and not asks_to_know(message)
    )
