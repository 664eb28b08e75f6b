"""Starts, follows, cancels and resumes runs."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from footnoter.accounts.limits import Limits
from footnoter.core.activity import Activity
from footnoter.core.documents import Problem
from footnoter.core.errors import FootnoterError
from footnoter.core.events import Event, Planned, RunFinished, RunStarted, ToolCalled
from footnoter.core.results import Decision, Plan, Request, Result
from footnoter.llm.service import Choice
from footnoter.memory.service import MemoryService
from footnoter.orchestrator.orchestrator import Outcome, orchestrate
from footnoter.orchestrator.planning.planner import Planner
from footnoter.orchestrator.remembering import plan_with_memory
from footnoter.runs.admission import Admission, Admitted
from footnoter.runs.approvals import cancel_paused, record_decision
from footnoter.runs.conversations import title_from, unknown_conversation
from footnoter.runs.forgetting import forget_document
from footnoter.runs.log import RunLog, quoted_documents
from footnoter.runs.replay import result_so_far, stored_events, stored_result, with_outcome
from footnoter.store import runs as store
from footnoter.store.database import Database

# A run that was under way in more crashes than this may be what causes them.
_MOST_RESTARTS = 3

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Ending:
    outcome: Outcome
    # Loading can change what admission chose, when a model turns out not to work.
    choice: Choice


@dataclass
class _Live:
    owner: str
    request: Request
    log: RunLog
    work: asyncio.Task[_Ending]


class RunService:
    def __init__(
        self,
        database: Database,
        admission: Admission,
        planner: Planner,
        activity: Activity,
        limits: Limits,
        memory: MemoryService,
    ) -> None:
        self._database = database
        self._admission = admission
        self._planner = planner
        self._activity = activity
        self._limits = limits
        self._memory = memory
        self._live: dict[str, _Live] = {}
        self._supervisors: dict[str, asyncio.Task[None]] = {}
        self._stopping = False

    async def plan(self, owner: str, request: Request) -> Plan:
        await self._limits.count_run(owner)
        admitted = await self._admission.admit(owner, request)
        with self._activity.foreground():
            job = replace(
                await admitted.job(lambda _: None), memory=await self._memory.recall(owner, request)
            )
            return (await plan_with_memory(job, self._planner)).plan

    async def start(self, owner: str, request: Request) -> str:
        """Returns the run's id once it is stored. The run goes on whether or not anyone follows it."""
        await self._limits.count_run(owner)
        admitted = await self._admission.admit(owner, request)
        return await asyncio.shield(self._store_and_launch(owner, admitted))

    async def follow(self, owner: str, run_id: str, after: int = 0) -> AsyncIterator[Event]:
        """Refuses an unknown run at once; the iterator then gives stored events and live ones."""
        if (live := self._live.get(run_id)) and live.owner == owner:
            return live.log.follow(after)
        events = await self._database.read(lambda db: stored_events(db, _find(db, owner, run_id).id, after))

        async def replay() -> AsyncIterator[Event]:
            for event in events:
                yield event

        return replay()

    async def wait(self, owner: str, run_id: str) -> Result:
        async for event in await self.follow(owner, run_id):
            if isinstance(event, RunFinished):
                return event.result
        return await self.result(owner, run_id)

    async def result(self, owner: str, run_id: str) -> Result:
        return await self._database.read(lambda db: stored_result(db, _find(db, owner, run_id)))

    async def cancel(self, owner: str, run_id: str) -> Result:
        await self._cancel_where(owner, lambda live: live.log.events[0].run_id == run_id)
        await self._database.write(lambda db: cancel_paused(db, _find(db, owner, run_id)))
        return await self.result(owner, run_id)

    async def decide(self, owner: str, run_id: str, approval_id: str, decision: Decision) -> None:
        """Records the decision and resumes the run."""
        if (live := self._live.get(run_id)) and result_so_far(live.log.events).approvals:
            # The approval was announced a moment before the pause is stored.
            await asyncio.wait([self._supervisors[run_id]])

        async def record_and_resume() -> None:
            request, events = await self._database.write(
                lambda db: record_decision(db, _find(db, owner, run_id), approval_id, decision)
            )
            log = RunLog(self._database, owner, run_id, events)
            self._launch(owner, request, log, self._resume(owner, request, log, restarts=0))

        await asyncio.shield(record_and_resume())

    async def cancel_conversation(self, owner: str, conversation_id: str) -> None:
        await self._cancel_where(owner, lambda live: live.request.conversation_id == conversation_id)

    async def cancel_all(self, owner: str) -> None:
        await self._cancel_where(owner, lambda _: True)

    async def cancel_readers(self, owner: str, document_id: str) -> None:
        """Stops the runs that would otherwise store a document's words after it is deleted."""

        def reads(live: _Live) -> bool:
            plans = [event.plan for event in live.log.events if isinstance(event, Planned)]
            planned = {document.id for plan in plans for document in plan.documents}
            return document_id in planned | quoted_documents(live.log.events)

        await self._cancel_where(owner, reads)

    async def forget_late_readers(self, owner: str, document_id: str) -> None:
        """For a run that took up the document while its delete was under way."""
        await self.cancel_readers(owner, document_id)
        if await self._database.write(lambda db: forget_document(db, document_id)):
            await asyncio.to_thread(self._database.erase_deleted)

    async def resume_unfinished(self) -> None:
        """Takes up the runs that the last process left under way."""

        def claim(db: Connection) -> list[tuple[store.AnyRow, list[Event]]]:
            found = store.unfinished_runs(db)
            for run in found:
                store.update_run(db, run.id, restarts=run.restarts + 1)
            return [(run, stored_events(db, run.id)) for run in found]

        for run, events in await self._database.write(claim):
            log = RunLog(self._database, run.owner, run.id, events)
            request = Request.model_validate_json(run.request)
            self._launch(run.owner, request, log, self._resume(run.owner, request, log, run.restarts))

    async def aclose(self) -> None:
        """Leaves unfinished runs stored as they are, for the next start."""
        self._stopping = True
        for live in self._live.values():
            live.work.cancel()
        await asyncio.gather(*self._supervisors.values())

    async def _store_and_launch(self, owner: str, admitted: Admitted) -> str:
        run_id, choice = str(uuid.uuid4()), admitted.choice
        conversation_id = admitted.request.conversation_id or str(uuid.uuid4())
        # A resumed run must get the model that it began with, even if `auto` would now pick another.
        resolved = {
            "conversation_id": conversation_id,
            "provider": choice.provider,
            "model": choice.model_name,
        }
        request = admitted.request.model_copy(update=resolved)
        started = RunStarted(
            run_id=run_id,
            seq=1,
            conversation_id=conversation_id,
            query=request.query,
            provider=choice.provider,
            model=choice.model_name,
            warnings=admitted.warnings,
        )

        def create(db: Connection) -> None:
            if not admitted.request.conversation_id:
                store.add_conversation(db, owner, conversation_id, title_from(request.query))
            elif not store.update_conversation(db, owner, conversation_id, updated_at=time.time()):
                raise unknown_conversation(conversation_id)
            store.add_run(db, owner, run_id, conversation_id, request.model_dump_json())
            store.add_events(db, owner, run_id, [(started.seq, started.model_dump_json())])
            self._memory.keep(db, owner, conversation_id, run_id, request.query)

        await self._database.write(create)
        log = RunLog(self._database, owner, run_id, [started])
        self._launch(owner, request, log, self._work(owner, admitted, log))
        return run_id

    def _launch(
        self, owner: str, request: Request, log: RunLog, work: Coroutine[None, None, _Ending]
    ) -> None:
        run_id = log.events[0].run_id
        self._live[run_id] = _Live(owner, request, log, asyncio.create_task(work))
        self._supervisors[run_id] = asyncio.create_task(self._supervise(run_id))

    async def _work(self, owner: str, admitted: Admitted, log: RunLog) -> _Ending:
        earlier = list(log.events)
        job = await admitted.job(log.emit, log.commit)
        with self._activity.foreground():
            job = replace(job, memory=await self._memory.recall(owner, job.request, earlier[0].run_id))
            return _Ending(await orchestrate(job, self._planner, earlier), admitted.choice)

    async def _resume(self, owner: str, request: Request, log: RunLog, restarts: int) -> _Ending:
        if restarts >= _MOST_RESTARTS:
            raise FootnoterError(
                "interrupted", "The server stopped several times during this run. Ask again."
            )
        return await self._work(owner, await self._admission.admit(owner, request, log.events[0].run_id), log)

    async def _supervise(self, run_id: str) -> None:
        """Apart from the work itself, so that cancelling a run can't interrupt its ending."""
        live = self._live[run_id]
        await asyncio.wait([live.work])
        if not (self._stopping and live.work.cancelled()):
            live.log.emit(RunFinished(result=_final_result(live)))
        await live.log.close()
        self._memory.tend(live.owner, [live.request.conversation_id or ""])
        del self._live[run_id], self._supervisors[run_id]

    async def _cancel_where(self, owner: str, matches: Callable[[_Live], bool]) -> None:
        ids = [id for id, live in self._live.items() if live.owner == owner and matches(live)]
        for id in ids:
            self._live[id].work.cancel()
        if ids:
            await asyncio.wait([self._supervisors[id] for id in ids])


def _final_result(live: _Live) -> Result:
    result = result_so_far(live.log.events)
    result.usage.seconds = live.log.elapsed
    answered = {call.id for call in result.tool_calls}
    result.warnings += [
        f"{event.name} may have been sent, and its outcome is unknown."
        for event in live.log.events
        if isinstance(event, ToolCalled) and event.id not in answered
    ]
    if live.work.cancelled():
        return result.model_copy(update={"status": "cancelled", "approvals": []})
    if (error := live.work.exception()) is None:
        outcome, choice = live.work.result().outcome, live.work.result().choice
        result.provider, result.model = choice.provider, choice.model_name
        result.warnings += choice.warnings
    elif isinstance(error, FootnoterError):
        outcome = Outcome("failed", error=Problem(code=error.code, detail=error.detail))
    else:
        logger.error("Run %s failed", result.run_id, exc_info=error)
        detail = f"The run hit an unexpected {type(error).__name__}. The server's log has the details."
        outcome = Outcome("failed", error=Problem(code="internal_error", detail=detail))
    return with_outcome(result, outcome)


def _find(db: Connection, owner: str, run_id: str) -> store.AnyRow:
    if (run := store.find_run(db, owner, run_id)) is None:
        raise FootnoterError(
            "unknown_run", f"There is no run {run_id!r}. Use the `run_id` of a Result or event."
        )
    return run
