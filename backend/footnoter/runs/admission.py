"""Resolves what a request names, or refuses it before anything is stored."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from sqlalchemy import Connection

from footnoter.agents.base import Agent, nothing_to_commit
from footnoter.agents.caller import ModelCaller
from footnoter.agents.intents import Intents
from footnoter.core.documents import Document, Library
from footnoter.core.errors import FootnoterError
from footnoter.core.events import Emit, Event, Progress, ToolCalled
from footnoter.core.results import Request, Turn
from footnoter.library.service import LibraryService
from footnoter.llm.service import Choice, LLMService
from footnoter.orchestrator.job import Job
from footnoter.runs.conversations import turns_of, unknown_conversation
from footnoter.runs.restored import Wary
from footnoter.runs.screening.hook import Hook
from footnoter.runs.screening.screen import Screen
from footnoter.runs.tool_access import ToolAccess, agents_of
from footnoter.store import runs as store
from footnoter.store.database import Database
from footnoter.store.memories import withheld_runs


@dataclass(frozen=True)
class Admitted:
    request: Request
    choice: Choice
    agents: Mapping[str, Agent]
    library: Library
    ticked: list[Document]
    history: list[Turn]
    warnings: list[str]
    pinned: str | None
    screen: Screen

    async def job(self, emit: Emit, commit: Callable[[], Awaitable[None]] = nothing_to_commit) -> Job:
        """Waits for the model, if it is on its way. Call it in the task that does the run's work."""
        if self.choice.ticket:
            self.choice.ticket.hold()
        model = await self.choice.load(lambda message, done: emit(Progress(message=message, fraction=done)))
        return Job(
            request=self.request,
            agents=self.agents,
            model=ModelCaller(model, emit, self.request.temperature) if model else None,
            library=self.library,
            documents=await self.library.documents(),
            ticked=self.ticked,
            history=self.history,
            emit=partial(self._emit, emit),
            pinned=self.pinned,
            commit=commit,
        )

    def _emit(self, emit: Emit, event: Event) -> None:
        if self.choice.ticket and isinstance(event, ToolCalled):
            # It may have acted before it first needs the model.
            self.choice.ticket.begun = True
        emit(event)


@dataclass(frozen=True)
class Admission:
    database: Database
    library: LibraryService
    models: LLMService
    agents: Mapping[str, Agent]
    tools: ToolAccess
    intents: Intents
    recent_turns: int = 6
    hook: Hook | None = None

    async def admit(self, owner: str, request: Request, resuming: str | None = None) -> Admitted:
        """`resuming` is the id of the run, if it has started before."""
        screen = await Screen.of(self.hook, self.database, owner)
        passed = await screen.request(request)
        # A stored question was rewritten when it came, but the filter may have learnt to block it since.
        request = request if resuming else passed
        choice = await self.models.choose(request.provider or None, request.model or None)
        toolset = await self.tools.toolset(owner, request.tools)
        run = await self.database.read(lambda db: store.find_run(db, owner, resuming)) if resuming else None
        if run and run.restored:
            toolset = Wary(toolset)
        tool_agents = agents_of(toolset, self.intents)
        library = self.library.view(owner)
        documents = await library.documents()
        names = dict.fromkeys(request.selected_documents or ())
        ticked = [documents.get(name) or await self.library.resolve(owner, name) for name in names]
        unusable = [d for d in ticked if d.status in ("reading", "failed")]
        if unusable and len(unusable) == len(ticked):
            raise FootnoterError("document_not_ready", _why_unusable(unusable[0]))
        admitted = Admitted(
            request=request,
            choice=choice,
            agents={
                **{name: agent.with_tools(toolset) for name, agent in self.agents.items()},
                **{name: agent for name, agent in tool_agents.items() if name not in self.agents},
            },
            pinned=self.tools.pinned(request.domain, tool_agents),
            screen=screen,
            library=library,
            ticked=[document for document in ticked if document not in unusable],
            history=await self._history(owner, request.conversation_id, resuming),
            warnings=[*choice.warnings, *map(_why_unusable, unusable)],
        )
        if choice.ticket:
            choice.ticket.admit(owner, begun=resuming is not None)
        return admitted

    async def _history(self, owner: str, conversation_id: str | None, resuming: str | None) -> list[Turn]:
        if not conversation_id:
            return []

        def read(db: Connection) -> list[Turn]:
            if store.find_conversation(db, owner, conversation_id) is None:
                raise unknown_conversation(conversation_id)
            # The conversation may have gone on during a pause, but the run keeps the past that it began with.
            turns = turns_of(db, conversation_id, None if resuming else self.recent_turns)
            turns = list(takewhile(lambda turn: turn.result.run_id != resuming, turns))[-self.recent_turns :]
            withheld = withheld_runs(db, conversation_id)
            turns = [turn for turn in turns if turn.result.run_id not in withheld]
            # The last one stays whatever became of it, since "try again" means that one.
            ended = [turn for turn in turns if turn.result.status != "running"]
            return [turn for turn in ended[:-1] if turn.result.status not in ("failed", "cancelled")] + ended[
                -1:
            ]

        return await self.database.read(read)


def _why_unusable(document: Document) -> str:
    if document.error:
        return f"{document.filename} could not be read: {document.error.detail}"
    return f"{document.filename} is still being read. Ask again once it is searchable."
