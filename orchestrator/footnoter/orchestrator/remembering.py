"""Answers from memory. Code writes them from the person's own words, so no model can invent a memory."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from footnoter.agents.base import Answer
from footnoter.agents.sources import as_markdown
from footnoter.core.events import Event, ToolCalled
from footnoter.core.memory import MEMORY_TOOL, MOST_FACT_CHARACTERS, Remembered
from footnoter.core.results import Evidence, Plan
from footnoter.core.words import fold, subject_terms, terms
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning.planner import Planner, Planning
from footnoter.orchestrator.planning.routing import EXTERNAL, INTERNAL

AddEvidence = Callable[[Sequence[Evidence]], list[Evidence]]

_PASSAGES_CHECKED = 5
_NOTHING_REMEMBERED = "I don't have anything remembered about that."
_SET_REPLIES = {
    "secret": "I don't keep passwords, keys or card numbers in memory, nor a long random string that could be one. "
    "Delete this conversation to remove it here too.",
    "overlong": f"That is too long to remember. Put it in sentences of up to {MOST_FACT_CHARACTERS} characters.",
    "forgotten": "I've forgotten that.",
    "forgetting": "No fact matches that. You can delete memories on the settings page, or with `DELETE /memory`.",
}


async def plan_with_memory(job: Job, planner: Planner) -> Planning:
    """A plan with no steps, for a message that memory answers."""
    direct = Planning(Plan(question=job.request.query, source="direct"))
    if _is_for_memory(job):
        if job.memory.purpose == "unanswered" and await _a_document_may_tell(job):
            planning = await planner.plan(job)
            if [step.agent for step in planning.plan.steps] == [INTERNAL] and planning.plan.documents:
                return planning
        return direct
    planning = await planner.plan(job)
    if job.memory.purpose == "perhaps_asking" and not (
        job.pinned or _conversation_may_tell(job) or _follows_up(job)
    ):
        # General knowledge could only make up "my shoe size".
        useless = {EXTERNAL} if planning.plan.documents else {EXTERNAL, INTERNAL}
        if {step.agent for step in planning.plan.steps} <= useless:
            return direct
    return planning


def reply_from_memory(job: Job, add_evidence: AddEvidence) -> Answer | None:
    """None for small talk."""
    memory = job.memory
    if memory.purpose == "other":
        return None
    if memory.purpose in _SET_REPLIES:
        return Answer(_SET_REPLIES[memory.purpose])
    if memory.purpose == "telling":
        return Answer(_quoting("Noted. I'll remember:", memory.facts, add_evidence) or "Noted.")
    parts = [_quoting("You told me:", memory.facts, add_evidence)]
    for day in dict.fromkeys(turn.said_on for turn in memory.turns):
        turns = [turn for turn in memory.turns if turn.said_on == day]
        parts.append(_quoting(f"On {day.day} {day:%B %Y} you asked:", turns, add_evidence))
    if memory.left_out:
        parts.append(f"The settings page and `GET /memory` list {memory.left_out} more.")
    if any(parts):
        return Answer("\n\n".join(filter(None, parts)))
    hint = " To look in your documents, name or select one." if job.documents else ""
    return Answer(_NOTHING_REMEMBERED + hint, "not_found")


def with_facts_used(answer: Answer, job: Job, events: Sequence[Event], add_evidence: AddEvidence) -> Answer:
    """Shows each fact whose value reached a tool though the request didn't give it."""
    calls = [event for event in events if isinstance(event, ToolCalled)]
    sent = fold(" ".join(str(value) for call in calls for value in call.arguments.values()))
    used = [
        fact
        for fact in job.memory.facts
        if fact.value and _stands_in(fact.value, sent) and not _stands_in(fact.value, fold(job.request.query))
    ]
    if not used:
        return answer
    note = _quoting("I used what you told me:", used, add_evidence)
    parts = (note, answer.text) if answer.status == "needs_input" else (answer.text, note)
    return replace(answer, text="\n\n".join(parts))


def _stands_in(value: str, folded: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(fold(value))}(?!\w)", folded))


def _is_for_memory(job: Job) -> bool:
    memory, last = job.memory, job.history[-1].result if job.history else None
    if memory.purpose == "telling":
        # It may be the reply to an agent's question, or amend a search: "my budget is 500".
        amends = last and last.tool_calls and re.search(r"\bbudget\b|\bwe are \d", job.request.query, re.I)
        return not (amends or (last and last.status == "needs_input"))
    if memory.purpose in ("asking", "unanswered"):
        tools = terms(" ".join(call.name for call in last.tool_calls)) if last else set()
        if tools & terms(job.request.query) and not re.search(
            r"\b(?:you|ask|prefer)", job.request.query, re.I
        ):
            # "What's my hotel?" after a booking.
            return False
        return bool(memory.facts or memory.turns) or not (job.ticked or _conversation_may_tell(job))
    return memory.purpose in _SET_REPLIES


async def _a_document_may_tell(job: Job) -> bool:
    """A passport or a payslip may say what the person never did."""
    asked = subject_terms(job.request.query)
    found = await job.library.search(job.request.query, None, _PASSAGES_CHECKED) if asked else []
    return any(asked <= terms(passage.text) for passage in found)


def _follows_up(job: Job) -> bool:
    """As "What's my reference?" does, after an answer that gave one."""
    answers = [turn.result.answer for turn in job.history if turn.result.steps]
    return bool(terms(job.request.query) & terms(" ".join(answers)))


def _conversation_may_tell(job: Job) -> bool:
    """Whether a model could read the answer in something said here that was not taken for a fact."""
    asked = terms(job.request.query)
    said = [turn.query for turn in job.history] + [line.asked for line in job.memory.summary]
    told = [text for text in said if not re.search(r"\?|^(?:wh|how|do )", text, re.IGNORECASE)]
    return job.model is not None and bool(asked) and any(asked <= terms(text) for text in told)


def _quoting(lead_in: str, items: Sequence[Remembered], add_evidence: AddEvidence) -> str:
    lines = []
    for item in items:
        (evidence,) = add_evidence([Evidence(text=item.text, tool=MEMORY_TOOL)])
        # Without its mark, a quoted question would count as claiming nothing, and get no footnote.
        lines.append(f"- {as_markdown(item.text)} [{evidence.n}]")
        if item.answer:
            # Not evidence: that a model once said it bears nothing out.
            lines.append(f"  - My answer began, unchecked: {as_markdown(item.answer)}")
    return "\n".join([lead_in, "", *lines]) if lines else ""
