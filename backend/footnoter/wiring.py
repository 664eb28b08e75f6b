"""Builds every service from the settings, and closes them in order."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Literal

from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.grants import StoredGrants
from footnoter.accounts.removal import REMOVAL_JOB, Remover, erase
from footnoter.accounts.service import Accounts
from footnoter.agents.intents import Intents
from footnoter.core.activity import Activity
from footnoter.core.errors import FootnoterError
from footnoter.core.grants import AllGranted, Grants
from footnoter.custom_tools.service import CustomTools
from footnoter.data_folder import owning
from footnoter.jobs import Jobs
from footnoter.jobs.crew import Crew, Takes
from footnoter.library.service import LibraryConfig, LibraryService
from footnoter.llm.embeddings import OnnxEmbedder
from footnoter.llm.example_vectors import ExampleVectors
from footnoter.llm.reranker import CrossEncoder
from footnoter.llm.service import LLMConfig, LLMService
from footnoter.memory.service import MemoryService
from footnoter.orchestrator.discovery import Discovery, discover_agents
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.admission import Admission
from footnoter.runs.anchoring import anchor_quotes
from footnoter.runs.conversations import Conversations
from footnoter.runs.forgetting import forget_document
from footnoter.runs.screening.hook import Hook, load_hook
from footnoter.runs.service import RunService
from footnoter.runs.tool_access import ToolAccess
from footnoter.settings import Settings
from footnoter.store.database import Database
from footnoter.store.file_upkeep import FileUpkeep
from footnoter.store.files import FileStore
from footnoter.store.notices import Notices
from footnoter.store.presence import Presence
from footnoter.telemetry.readiness import Readiness, reach_database
from footnoter.telemetry.service import Telemetry
from footnoter.tool_servers import build_sandbox, build_tools, restricted_servers
from footnoter.tools.hub import ToolHub

DATABASE_FILE = "footnoter.db"
_EMBEDDER_SECONDS = 30

Role = Literal["server", "worker", "command"]


@dataclass(frozen=True)
class Stores:
    """Where the data is, and this process's links to the others that use it."""

    database: Database
    notices: Notices
    presence: Presence
    storage: FileUpkeep

    def readiness(self, is_draining: Callable[[], bool]) -> Readiness:
        database = partial(reach_database, self.database)
        return Readiness({"database": database, "files": self.storage.check}, is_draining)


@dataclass(frozen=True)
class Backend(Stores):
    """What a worker needs, and so all that jobs need."""

    accounts: Accounts
    activity: Activity
    embedder: OnnxEmbedder | None
    reranker: CrossEncoder | None
    jobs: Jobs
    memory: MemoryService
    library: LibraryService
    telemetry: Telemetry


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    library: LibraryService
    models: LLMService
    discovery: Discovery
    runs: RunService
    conversations: Conversations
    memory: MemoryService
    tools: ToolHub
    tool_access: ToolAccess
    custom_tools: CustomTools
    accounts: Accounts
    grants: Grants
    readiness: Readiness
    telemetry: Telemetry
    embedder: OnnxEmbedder | None = None
    reranker: CrossEncoder | None = None
    hook: Hook | None = None


def _matching(settings: Settings, config: Any) -> dict[str, Any]:
    """The settings that a component's configuration has fields for."""
    return settings.model_dump(include={field.name for field in fields(config)})


def open_database(settings: Settings) -> Database:
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    database = Database(settings.database_url or settings.data_dir / DATABASE_FILE)
    database.migrate()
    return database


def accounts_config(settings: Settings) -> AccountsConfig:
    return AccountsConfig(**_matching(settings, AccountsConfig), objects=settings.storage())


def build_models(settings: Settings) -> LLMService:
    return LLMService(LLMConfig(**_matching(settings, LLMConfig)))


def build_hook(settings: Settings) -> Hook | None:
    return load_hook(settings.filter, settings.filter_seconds)


def build_embedder(settings: Settings) -> OnnxEmbedder | None:
    return None if settings.embedding_model.lower() == "none" else OnnxEmbedder(settings.embedding_model)


def build_reranker(settings: Settings) -> CrossEncoder | None:
    return None if settings.reranker_model.lower() == "none" else CrossEncoder(settings.reranker_model)


def build_intents(settings: Settings, embedder: OnnxEmbedder | None) -> Intents:
    return Intents(embedder, ExampleVectors(embedder, settings.cache_dir) if embedder else None)


async def wait_for_intents(settings: Settings) -> Intents:
    """For a command that has one request to read, and no time to let the embedding model arrive."""
    if embedder := build_embedder(settings):
        embedder.start()
        await asyncio.to_thread(embedder.wait, _EMBEDDER_SECONDS)
    return build_intents(settings, embedder)


def _takes(settings: Settings, role: Role) -> Takes:
    if role == "command":
        return "own"
    if role == "worker" or settings.run_jobs:
        return "all"
    if not settings.database_url:
        raise FootnoterError(
            "invalid_setting",
            "FOOTNOTER_RUN_JOBS: with SQLite there can be no worker, so no document would ever be read. "
            "Unset it, or set FOOTNOTER_DATABASE_URL.",
        )
    return "none"


@asynccontextmanager
async def _open_stores(settings: Settings, role: Role) -> AsyncIterator[Stores]:
    async with AsyncExitStack() as stack:
        if not settings.database_url:
            stack.enter_context(owning(settings.data_dir))
        database = await asyncio.to_thread(open_database, settings)
        stack.callback(database.close)
        notices = Notices(database)
        presence = Presence(database, role, settings.lease_seconds)
        for link in (notices, presence):
            await asyncio.to_thread(link.start)
            stack.push_async_callback(asyncio.to_thread, link.close)
        files = FileStore(settings.data_dir, settings.storage(), presence.id, settings.storage_cache_mb)
        yield Stores(database, notices, presence, FileUpkeep(database, files, presence))


@asynccontextmanager
async def open_backend(settings: Settings, role: Role) -> AsyncIterator[Backend]:
    takes = _takes(settings, role)
    async with AsyncExitStack() as stack:
        stores = await stack.enter_async_context(_open_stores(settings, role))
        database = stores.database
        telemetry = Telemetry(settings)
        stack.push_async_callback(asyncio.to_thread, telemetry.close)
        accounts = Accounts(accounts_config(settings), database)
        stack.callback(accounts.close)

        activity = Activity()
        embedder = build_embedder(settings)
        reranker = None if role == "worker" else build_reranker(settings)
        crew = Crew(database, stores.presence, stores.notices, takes, embedder.name if embedder else None)
        jobs = Jobs.in_folder(settings.data_dir, crew if database.is_shared else None)
        stack.push_async_callback(asyncio.to_thread, jobs.close)
        telemetry.metrics.add_jobs(jobs.count_waiting, jobs.count_running, jobs.count_ended)
        memory = MemoryService(database, embedder, jobs, activity, settings.memory, settings.recent_turns)
        library = LibraryService(
            LibraryConfig(**_matching(settings, LibraryConfig)),
            database,
            embedder,
            activity,
            forget_document,
            reranker=reranker,
            on_revise=anchor_quotes,
            jobs=jobs,
            require_room=accounts.quotas.require_room,
            storage=stores.storage,
            notices=stores.notices,
        )
        jobs.register(REMOVAL_JOB, partial(erase, accounts.config, database, forget=library.forget_owner))
        for model in (embedder, reranker):
            if model:
                model.start()
        await library.start(answering=role != "worker")
        stack.push_async_callback(library.aclose)
        # The handlers are told first, since closing the library ends the readers that they wait for.
        stack.callback(jobs.stop)
        stack.push_async_callback(memory.aclose)
        yield Backend(
            **vars(stores),
            accounts=accounts,
            activity=activity,
            embedder=embedder,
            reranker=reranker,
            jobs=jobs,
            memory=memory,
            library=library,
            telemetry=telemetry,
        )


@asynccontextmanager
async def open_services(settings: Settings, serving: bool = False) -> AsyncIterator[Services]:
    """A server also warms the default model and resumes unfinished runs; a single command does neither."""
    hook = build_hook(settings)
    async with AsyncExitStack() as stack:
        models = build_models(settings)
        stack.push_async_callback(models.aclose)
        backend = await stack.enter_async_context(open_backend(settings, "server" if serving else "command"))
        database, library = backend.database, backend.library
        accounts, telemetry = backend.accounts, backend.telemetry
        telemetry.metrics.add_provider_queues(models.gate_counts)
        grants = StoredGrants(database, restricted_servers(settings)) if accounts.config.on else None
        intents = build_intents(settings, backend.embedder)
        discovery = discover_agents()
        sandbox = build_sandbox(settings)
        tools, tool_problems = build_tools(settings, database, sandbox=sandbox, grants=grants)
        discovery.problems += tool_problems
        tools.start()
        stack.push_async_callback(tools.aclose)
        telemetry.metrics.tool_servers = {server.name for server in tools.servers()}
        taken = {server.name for server in tools.servers()}
        taken |= {name.removesuffix("_agent") for name in discovery.agents}
        custom_tools = CustomTools(
            database, sandbox, settings.tool_policies, taken, accounts.quotas.require_owner
        )
        tool_access = ToolAccess(tools, custom=custom_tools, grants=grants)
        admission = Admission(
            database, library, models, discovery.agents, tool_access, intents, settings.recent_turns, hook
        )
        runs = RunService(
            database,
            admission,
            Planner(intents),
            backend.activity,
            accounts.limits,
            backend.memory,
            backend.notices,
            backend.presence,
            telemetry.watch,
        )
        stack.push_async_callback(runs.aclose)
        remover = Remover(accounts.config, database, runs.cancel_all, library.forget_owner, backend.jobs)
        if serving or not database.is_shared:
            await stack.enter_async_context(remover.watching())
        if serving:
            models.start()
            sandbox.start()
            await runs.resume_unfinished()
        yield Services(
            settings=settings,
            database=database,
            library=library,
            models=models,
            discovery=discovery,
            runs=runs,
            conversations=Conversations(database),
            memory=backend.memory,
            tools=tools,
            tool_access=tool_access,
            custom_tools=custom_tools,
            accounts=accounts,
            grants=grants or AllGranted(),
            readiness=backend.readiness(lambda: runs.is_draining),
            telemetry=telemetry,
            hook=hook,
            embedder=backend.embedder,
            reranker=backend.reranker,
        )
