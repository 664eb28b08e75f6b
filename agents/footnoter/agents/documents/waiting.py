"""Gives OCR a moment when a question arrives just after its scan."""

from asyncio import sleep
from dataclasses import replace

from footnoter.agents.base import Context
from footnoter.core.activity import Activity
from footnoter.core.documents import Library
from footnoter.core.events import Progress

LONGEST_WAIT_SECONDS = 60
# More pages than these would not be read within the wait.
_FEW_PAGES = 5
_POLL_SECONDS = 0.25


async def with_first_pages_read(context: Context, library: Library) -> Context:
    """Waits while the documents have no text yet, or are within a few pages of done."""
    told = 0
    for _ in range(int(LONGEST_WAIT_SECONDS / _POLL_SECONDS)):
        pending = sum(len(document.pending_pages) for document in context.documents)
        if not pending or (pending > _FEW_PAGES and any(d.characters for d in context.documents)):
            break
        if pending != told:
            context.emit(Progress(message=f"Waiting for OCR, which has {pending:,} more to read"))
            told = pending
        with Activity.standing_aside():
            await sleep(_POLL_SECONDS)
        latest = await library.documents()
        context = replace(context, documents=[latest.get(d.id, d) for d in context.documents])
    return context
