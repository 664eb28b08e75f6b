"""What the orchestrator is handed for one run."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from footnoter.agents.base import Agent, nothing_to_commit
from footnoter.agents.caller import ModelCaller
from footnoter.core.documents import Document, Library
from footnoter.core.events import Emit
from footnoter.core.memory import NOTHING, Recollection
from footnoter.core.results import Request, Turn


@dataclass(frozen=True)
class Job:
    request: Request
    agents: Mapping[str, Agent]
    model: ModelCaller | None
    library: Library
    documents: Mapping[str, Document]
    ticked: Sequence[Document]
    history: Sequence[Turn]
    emit: Emit
    # The agent that the request's `domain` names.
    pinned: str | None = None
    commit: Callable[[], Awaitable[None]] = nothing_to_commit
    memory: Recollection = NOTHING
