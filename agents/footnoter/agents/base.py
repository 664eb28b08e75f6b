"""What an agent is, and what it is given. Public: plugins import from here."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from footnoter.agents.caller import ModelCaller
from footnoter.core.documents import Document, Library
from footnoter.core.errors import FootnoterError
from footnoter.core.events import Emit, Event
from footnoter.core.memory import NOTHING, Recollection
from footnoter.core.model import Message, Prompt
from footnoter.core.results import Coverage, Evidence, Request, StepResult, Turn
from footnoter.core.tools import Toolset

__all__ = ["Agent", "Answer", "Context", "Evidence", "FootnoterError", "Message", "Prompt"]

# Changing this would change every agent's id.
_ID_NAMESPACE = uuid.UUID("6f0c1a52-7d0e-4b8e-9a43-5c2f1e7b9d10")


async def nothing_to_commit() -> None:
    """For a run whose log is not stored."""


@dataclass(frozen=True)
class Context:
    """Everything one step may use. Agents are shared between runs, so they keep no state of their own."""

    request: Request
    question: str
    model: ModelCaller | None
    history: Sequence[Turn]
    earlier_steps: Sequence[StepResult]
    library: Library | None
    documents: Sequence[Document]
    # Numbers evidence, so that an answer can cite it as [n].
    add_evidence: Callable[[Sequence[Evidence]], list[Evidence]]
    # Shows the answer as it is written, when this step's answer is the run's.
    write: Callable[[str], None]
    emit: Emit
    # Which step of the plan this is, from 1.
    position: int = 1
    # What earlier steps read, for an agent that sees findings.
    earlier_evidence: Sequence[Evidence] = ()
    # This step's events from before a pause or a restart.
    resumed: Sequence[Event] = ()
    # Returns once every event so far is stored.
    commit: Callable[[], Awaitable[None]] = nothing_to_commit
    # What the person said before that bears on this request, and a summary of the turns before `history`.
    memory: Recollection = NOTHING

    def require_model(self) -> ModelCaller:
        if self.model is None:
            raise FootnoterError(
                "model_required",
                "This needs a language model, and none is in use. Choose a provider other than "
                "`extractive`, or wait until the embedded model is ready.",
            )
        return self.model


@dataclass(frozen=True)
class Answer:
    text: str
    status: Literal["answered", "not_found", "needs_input"] = "answered"
    coverage: Sequence[Coverage] = ()
    warnings: Sequence[str] = ()
    # True when code wrote the text from its evidence, so that what cites nothing claims nothing.
    by_code: bool = False
    from_web: bool = False


class Agent(ABC):
    name: str
    # The planner reads the description. The fallback compares requests with it and with the examples.
    description: str
    examples: Sequence[str] = ()
    # Without this, an agent gets no library, no documents, and no earlier answer that drew on them.
    sees_documents: bool = False
    # A middle way: earlier steps' answers and evidence, but no library. It waits for them under `parallel`.
    sees_findings: bool = False
    # Whether it does things, rather than answering questions. A question then needs plainer wording to reach it.
    acts: bool = False
    # If so, it can answer a general question without a model, by quoting.
    searches_the_web: bool = False

    @property
    def id(self) -> str:
        return str(uuid.uuid5(_ID_NAMESPACE, self.name))

    def with_tools(self, toolset: Toolset) -> "Agent":
        """The agent for one request, given the tools that the request may use. Optional."""
        return self

    def example_groups(self) -> list[Sequence[str]]:
        """The phrases that routing learns from, grouped by what they ask for."""
        return [[self.description, *self.examples]]

    def claims(self, message: str) -> list[str]:
        """The clauses of a message whose wording plainly asks for this agent. Optional, and must be quick."""
        return []

    def groups_ruled_out(self, clause: str) -> set[int]:
        """The positions of the example groups that a clause can't mean, however alike they sound. Optional."""
        return set()

    def takes_question(self, clause: str) -> bool:
        """Whether, although it acts, a question like this one is the usual way to ask for it. Optional."""
        return False

    @abstractmethod
    async def run(self, task: str, context: Context) -> Answer: ...
