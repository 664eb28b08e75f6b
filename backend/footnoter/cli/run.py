"""`footnoter run`. It uses no library and starts no job, so it works beside a server."""

import asyncio
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from pathlib import Path

from footnoter.agents.caller import ModelCaller
from footnoter.agents.intents import Intents
from footnoter.agents.tooling.agent import ToolAgent
from footnoter.cli.approval import ask_for_decision
from footnoter.cli.display import Display
from footnoter.core import events as ev
from footnoter.core.documents import NoDocuments
from footnoter.core.errors import FootnoterError
from footnoter.core.results import Request, Result
from footnoter.core.watching import watched_by
from footnoter.custom_tools.service import CustomTools
from footnoter.orchestrator.job import Job
from footnoter.orchestrator.planning.planner import Planner
from footnoter.runs.ending import cancelled, failed
from footnoter.runs.replay import result_so_far, with_outcome
from footnoter.runs.screening.running import orchestrate_screened
from footnoter.runs.screening.screen import Screen
from footnoter.runs.tool_access import ToolAccess
from footnoter.settings import load_settings
from footnoter.store.database import LOCAL_OWNER
from footnoter.telemetry.logs import configure_logging
from footnoter.telemetry.service import Telemetry
from footnoter.tool_servers import (
    build_sandbox,
    build_tools,
    local_workspace,
    protected_paths,
    workspace_over_stdio,
)
from footnoter.wiring import build_hook, build_models, open_database, wait_for_intents


class _Log:
    """The run's events, kept in memory and passed on as they come."""

    def __init__(self, listeners: list[Callable[[ev.Event], object]]) -> None:
        self.events: list[ev.Event] = []
        self._listeners = listeners
        self._id = str(uuid.uuid4())
        self._started = time.perf_counter()

    def emit(self, event: ev.Event) -> None:
        event.run_id, event.seq = self._id, len(self.events) + 1
        event.at = round(time.perf_counter() - self._started, 3)
        self.events.append(event)
        for listener in self._listeners:
            listener(event)


@contextmanager
def _watched(
    telemetry: Telemetry, events: list[ev.Event], listeners: list[Callable[[ev.Event], object]]
) -> Iterator[None]:
    """Nothing will resume this run, so its trace ends however the command does."""
    watch = telemetry.watch(LOCAL_OWNER, events)
    listeners.append(lambda event: watch.stored([event]))
    try:
        with watched_by(watch):
            yield
    except BaseException as error:
        so_far = result_so_far(events)
        result = failed(so_far, error) if isinstance(error, Exception) else cancelled(so_far)
        watch.stored([ev.RunFinished(result=result)])
        raise


def run_task(request: Request, over_mcp: bool, log_file: Path | None, display: Display) -> Result:
    return asyncio.run(_run(request, over_mcp, log_file, display))


def _environment_for(request: Request) -> dict[str, str]:
    """A standard server in its own process reads the same settings, and uses the model that the task names."""
    environment = dict(os.environ)
    if request.provider:
        environment["FOOTNOTER_PROVIDER"] = request.provider
        environment.pop("FOOTNOTER_MODEL", None)
    if request.model:
        environment["FOOTNOTER_MODEL"] = request.model
    return environment


async def _run(request: Request, over_mcp: bool, log_file: Path | None, display: Display) -> Result:
    settings, folder = load_settings(), Path.cwd()
    configure_logging(settings, serving=False)
    screen = Screen(build_hook(settings))
    request = await screen.request(request)
    async with AsyncExitStack() as stack:
        telemetry = stack.enter_context(closing(Telemetry(settings)))
        listeners: list[Callable[[ev.Event], object]] = [display.event]
        if log_file:
            try:
                lines = stack.enter_context(log_file.open("a", encoding="utf-8", buffering=1))
            except OSError as error:
                raise FootnoterError(
                    "log_unwritable", f"Can't write to {log_file}: {error.strerror}."
                ) from error
            listeners.append(lambda event: lines.write(event.model_dump_json() + "\n"))
        log = _Log(listeners)

        protected = protected_paths(settings)
        workspace = (
            workspace_over_stdio(folder, protected)
            if over_mcp
            else local_workspace(lambda _: folder, direct=True, protected=protected)
        )
        database, sandbox = stack.enter_context(closing(open_database(settings))), build_sandbox(settings)
        hub, problems = build_tools(
            settings,
            database,
            workspace,
            sandbox=sandbox,
            stdio_environment=_environment_for(request) if over_mcp else None,
        )
        hub.start()
        stack.push_async_callback(hub.aclose)
        models = build_models(settings)
        stack.push_async_callback(models.aclose)
        choice = await models.choose(request.provider, request.model)
        if choice.provider == "extractive" and (request.provider or settings.provider) == "auto":
            # A task can't be done by quoting, so it waits for the embedded model.
            choice = await models.choose("local")
        started = {"query": request.query, "provider": choice.provider, "model": choice.model_name}
        log.emit(
            ev.RunStarted.model_validate(
                started | {"conversation_id": "", "warnings": choice.warnings + problems}
            )
        )
        stack.enter_context(_watched(telemetry, log.events, listeners))
        model = await choice.load(lambda message, done: log.emit(ev.Progress(message=message, fraction=done)))

        taken = {server.name for server in hub.servers()}
        custom = CustomTools(database, sandbox, settings.tool_policies, taken)
        toolset = await ToolAccess(hub, custom=custom).toolset(LOCAL_OWNER)
        agent = ToolAgent("tool", toolset, toolset.servers(), await wait_for_intents(settings))
        caller = ModelCaller(model, log.emit) if model else None
        job = Job(
            request, {agent.name: agent}, caller, NoDocuments(), {}, [], [], log.emit, pinned=agent.name
        )
        while (
            outcome := await orchestrate_screened(screen, job, Planner(Intents()), list(log.events))
        ).status == "needs_approval":
            for approval in result_so_far(log.events).approvals:
                decision = await ask_for_decision(approval, display)
                log.emit(ev.ApprovalDecided(approval_id=approval.id, **dict(decision)))
        result = with_outcome(result_so_far(log.events), outcome)
        log.emit(ev.RunFinished(result=result))
        return result
