"""Replies to a message that needs no agent."""

from collections.abc import Callable

from footnoter.agents.history import history_messages, with_memory
from footnoter.core.model import Message, Prompt
from footnoter.orchestrator.execution import memory_without_documents, turns_without_documents
from footnoter.orchestrator.job import Job

_INSTRUCTIONS = (
    "You are Footnoter. You answer questions from the documents that a person uploads, with footnotes. "
    "Reply in one or two friendly sentences."
)
_WITHOUT_A_MODEL = "I answer questions from your documents, with footnotes. Upload one and ask me about it."


async def reply(job: Job, write: Callable[[str], None]) -> str:
    if job.model is None:
        return _WITHOUT_A_MODEL
    messages = [
        Message("system", _INSTRUCTIONS),
        *history_messages(turns_without_documents(job.history), job.model),
        Message("user", with_memory(job.request.query, memory_without_documents(job.memory), job.model)),
    ]
    return (await job.model.ask("reply", Prompt(messages, max_tokens=200), write)).text.strip()
