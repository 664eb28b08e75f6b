"""What the orchestrator is handed for one run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from footnoter.agents.base import Agent
from footnoter.agents.caller import ModelCaller
from footnoter.core.documents import Document, Library
from footnoter.core.events import Emit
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
