"""Starts, follows, cancels and resumes runs, whichever process holds them."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from footnoter.accounts.limits import Limits
from footnoter.core.activity import Activity
from footnoter.core.errors import FootnoterError
from footnoter.core.events import ApprovalDecided, Event, Planned, RunFinished, RunStarted
from footnoter.core.pacing import wait_in_line
from footnoter.core.results import Decision, Plan, Request, Result
from footnoter.core.watching import Watcher, traceparent
from footnoter.memory.service import MemoryService
from footnoter.orchestrator.planning.planner import Planner
from footnoter.orchestrator.remembering import plan_with_memory
from footnoter.runs.admission import Admission, Admitted
from footnoter.runs.adoption import Adopter
from footnoter.runs.approvals import record_decision
from footnoter.runs.claims import GREW, MOVED, Claim
from footnoter.runs.conversations import title_from, unknown_conversation
from footnoter.runs.ending import cancel_stored
from footnoter.runs.forgetting import forget_document
from footnoter.runs.holding import Ending, HeldRun, HeldRuns
from footnoter.runs.idempotency import IdempotencyKey
from footnoter.runs.log import RunLog, quoted_documents
from footnoter.runs.outage import shutting_down
from footnoter.runs.replay import stored_events, stored_result
from footnoter.runs.screening.running import orchestrate_screened
from footnoter.runs.tails import Tails
from footnoter.store import runs as store
from footnoter.store.database import Database
from footnoter.store.notices import Notices
from footnoter.store.presence import Presence


class RunService:
    def __init__(
        self,
        database: Database,
        admission: Admission,
        planner: Planner,
        activity: Activity,
        limits: Limits,
        memory: MemoryService,
        notices: Notices,
        presence: Presence,
        watcher: Watcher,
    ) -> None:
        self.is_draining = False
        self._database = database
        self._admission = admission
        self._planner = planner
        self._activity = activity
        self._limits = limits
        self._memory = memory
        self._notices = notices
        self._watcher = watcher
        self._repeats = WeakValueDictionary[tuple[str, IdempotencyKey], asyncio.Lock]()
        self._tails = Tails(database)
        self._held = HeldRuns(database, notices, presence.id, self._tails.wake, self._ended, watcher)
        self._adopter = Adopter(database, notices, presence, self._held, lambda r: partial(self._resume, r))
        notices.subscribe_loop(GREW, self._tails.wake)
        notices.subscribe_loop(MOVED, lambda _: self._adopter.wake())

    async def plan(self, owner: str, request: Request) -> Plan:
        self._refuse_while_draining()
        await self._limits.count_run(owner)
        admitted = await self._admission.admit(owner, request)
        with self._activity.foreground():
            job = replace(
                await admitted.job(lambda _: None), memory=await self._memory.recall(owner, request)
            )
            return (await plan_with_memory(job, self._planner)).plan

    async def start(self, owner: str, request: Request, key: IdempotencyKey | None = None) -> str:
        """Returns the run's id once it is stored. The run goes on whether or not anyone follows it."""
        await wait_in_line()
        # Repeats take turns, or each would hold a place in the provider's queue until the first is stored.
        async with self._repeats.setdefault((owner, key), asyncio.Lock()) if key else nullcontext():
            if earlier := await self.started_with(owner, key):
                return earlier
            self._refuse_while_draining()
            if key is None:
                await self._limits.count_run(owner)
            admitted = await self._admission.admit(owner, request)
            return await asyncio.shield(self._store_and_launch(owner, admitted, key))

    async def started_with(self, owner: str, key: IdempotencyKey | None) -> str | None:
        return await self._database.read(lambda db: key.earlier_run(db, owner)) if key else None

    async def follow(self, owner: str, run_id: str, after: int = 0) -> AsyncIterator[Event]:
        """Refuses an unknown run at once; the iterator then gives stored events and live ones."""
        if held := self._held.get(owner, run_id):
            return self._tails.continuing(held.log.follow(after), run_id, after)
        run, events = await self._database.read(
            lambda db: (_find(db, owner, run_id), stored_events(db, run_id, after))
        )

        async def replay() -> AsyncIterator[Event]:
            for event in events:
                yield event

        return self._tails.continuing(replay(), run_id, after) if run.status == "running" else replay()

    async def wait(self, owner: str, run_id: str) -> Result:
        async for event in await self.follow(owner, run_id):
            if isinstance(event, RunFinished):
                return event.result
        return await self.result(owner, run_id)

    async def result(self, owner: str, run_id: str) -> Result:
        return await self._database.read(lambda db: stored_result(db, _find(db, owner, run_id)))

    async def decide(self, owner: str, run_id: str, approval_id: str, decision: Decision) -> None:
        """Records the decision and resumes the run, in this process."""
        self._refuse_while_draining()
        so_far = await self.result(owner, run_id)
        if so_far.status == "running" and any(asked.id == approval_id for asked in so_far.approvals):
            # The approval was announced a moment before the pause is stored.
            async for event in await self.follow(owner, run_id):
                if isinstance(event, ApprovalDecided) and event.approval_id == approval_id:
                    break

        async def record_and_resume() -> None:
            with self._held.claiming(owner, run_id) as claim:
                request, events = await self._database.write(
                    lambda db: record_decision(db, _find(db, owner, run_id), approval_id, decision, claim),
                    only=run_id,
                )
                self._held.launch(claim, request, events, partial(self._resume, request))

        await asyncio.shield(record_and_resume())

    async def cancel(self, owner: str, run_id: str) -> Result:
        if held := self._held.get(owner, run_id):
            await self._held.cancel([held])
        await self._cancel_stored(owner, run_id)
        return await self.result(owner, run_id)

    async def cancel_conversation(self, owner: str, conversation_id: str) -> None:
        await self._cancel_where(owner, lambda its_id, _: its_id == conversation_id)

    async def cancel_all(self, owner: str) -> None:
        await self._cancel_where(owner, lambda *_: True)

    async def cancel_readers(self, owner: str, document_id: str) -> None:
        """Stops the runs that would otherwise store a document's words after it is deleted."""

        def reads(_: str, events: Sequence[Event]) -> bool:
            plans = [event.plan for event in events if isinstance(event, Planned)]
            planned = {document.id for plan in plans for document in plan.documents}
            return document_id in planned | quoted_documents(events)

        await self._cancel_where(owner, reads)

    async def forget_late_readers(self, owner: str, document_id: str) -> None:
        """For a run that took up the document while its delete was under way."""
        await self.cancel_readers(owner, document_id)
        if await self._database.write(lambda db: forget_document(db, document_id)):
            await asyncio.to_thread(self._database.erase_deleted)

    async def resume_unfinished(self) -> None:
        """Takes up the runs that other processes have left, now and from now on."""
        self._adopter.takes_others = True
        self._adopter.wake()

    async def drain(self) -> None:
        """Takes no more runs, and returns when those under way here have ended or paused."""
        self.is_draining, self._adopter.takes_others = True, False
        await self._held.settled()

    async def aclose(self) -> None:
        """Hands unfinished runs to another process or the next start, and sends their followers away."""
        self.is_draining = True
        await self._adopter.aclose()
        await self._held.hand_over()
        self._tails.close()

    def _refuse_while_draining(self) -> None:
        if self.is_draining:
            raise shutting_down()

    async def _store_and_launch(self, owner: str, admitted: Admitted, key: IdempotencyKey | None) -> str:
        self._refuse_while_draining()
        choice = admitted.choice
        conversation_id = admitted.request.conversation_id or str(uuid.uuid4())
        # A resumed run must get the model that it began with, even if `auto` would now pick another.
        resolved = {
            "conversation_id": conversation_id,
            "provider": choice.provider,
            "model": choice.model_name,
        }
        request = admitted.request.model_copy(update=resolved)
        started = RunStarted(
            run_id=str(uuid.uuid4()),
            seq=1,
            time=time.time(),
            traceparent=traceparent.get(),
            conversation_id=conversation_id,
            query=request.query,
            provider=choice.provider,
            model=choice.model_name,
            warnings=admitted.warnings,
        )

        def create(claim: Claim, db: Connection) -> str:
            if key:
                if earlier := key.earlier_run(db, owner):
                    return earlier
                # Counted only here, so that of repeats that arrive together one counts.
                self._limits.count_run_in(db, owner)
            if not admitted.request.conversation_id:
                store.add_conversation(db, owner, conversation_id, title_from(request.query))
            elif not store.update_conversation(db, owner, conversation_id, updated_at=time.time()):
                raise unknown_conversation(conversation_id)
            store.add_run(
                db, owner, claim.run_id, conversation_id, request.model_dump_json(), **claim.columns
            )
            store.add_events(db, owner, claim.run_id, [(started.seq, started.model_dump_json())])
            self._memory.keep(db, owner, conversation_id, claim.run_id, request.query)
            if key:
                key.keep(db, owner, claim.run_id)
            return claim.run_id

        with self._held.claiming(owner, started.run_id) as claim:
            # The owner's keys and memories are read and then written, so one owner's runs start in turn.
            run_id = await self._database.write(partial(create, claim), only=owner)
            if run_id == claim.run_id:
                self._held.launch(claim, request, [started], partial(self._work, admitted))
        return run_id

    async def _work(self, admitted: Admitted, log: RunLog) -> Ending:
        earlier, claim = list(log.events), log.claim
        job = await admitted.job(log.emit, log.commit)
        with self._activity.foreground():
            job = replace(job, memory=await self._memory.recall(claim.owner, job.request, claim.run_id))
            return Ending(
                await orchestrate_screened(admitted.screen, job, self._planner, earlier), admitted.choice
            )

    async def _resume(self, request: Request, log: RunLog) -> Ending:
        return await self._work(await self._admission.admit(log.claim.owner, request, log.claim.run_id), log)

    def _ended(self, run: HeldRun) -> None:
        self._memory.tend(run.log.claim.owner, [run.request.conversation_id or ""])

    async def _cancel_where(self, owner: str, matches: Callable[[str, Sequence[Event]], bool]) -> None:
        """`matches` is given a run's conversation id and its events."""
        here = [run for run in self._held if run.log.claim.owner == owner]
        matching = [run for run in here if matches(run.request.conversation_id or "", run.log.events)]
        await self._held.cancel(matching)
        spared = {run.log.claim.run_id for run in here} - {run.log.claim.run_id for run in matching}

        def elsewhere(db: Connection) -> list[str]:
            running = [run for run in store.unfinished_runs(db, owner=owner) if run.id not in spared]
            return [run.id for run in running if matches(run.conversation_id, stored_events(db, run.id))]

        for run_id in await self._database.read(elsewhere):
            await self._cancel_stored(owner, run_id)

    async def _cancel_stored(self, owner: str, run_id: str) -> None:
        def cancel(db: Connection) -> list[Event]:
            if not cancel_stored(db, owner, run_id):
                return []
            self._notices.send(db, MOVED, run_id)
            self._notices.send(db, GREW, run_id)
            return stored_events(db, run_id)

        if events := await self._database.write(cancel, only=run_id):
            self._watcher(owner, events[:-1]).stored(events[-1:])
        self._tails.wake(run_id)
        if held := self._held.get(owner, run_id):
            held.log.write_now()


def _find(db: Connection, owner: str, run_id: str) -> store.AnyRow:
    if (run := store.find_run(db, owner, run_id)) is None:
        raise FootnoterError(
            "unknown_run", f"There is no run {run_id!r}. Use the `run_id` of a Result or event."
        )
    return run
