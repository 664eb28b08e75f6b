"""The runs that this process works on: from a claim until they end, pause, or leave for another process."""

import asyncio
import contextvars
import logging
import weakref
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from footnoter.core.events import Event, RunFinished
from footnoter.core.results import Request, Result
from footnoter.core.watching import Watcher, watched_by
from footnoter.llm.service import Choice
from footnoter.orchestrator.orchestrator import Outcome
from footnoter.runs.claims import MOVED, Claim
from footnoter.runs.ending import cancelled, failed, result_at_end
from footnoter.runs.log import RunLog
from footnoter.runs.replay import with_outcome
from footnoter.store import runs as store
from footnoter.store.database import Database
from footnoter.store.faults import on_fault, storage_fault
from footnoter.store.notices import Notices

# For a run's last events to be stored. It runs out only while the storage fails.
_LAST_WRITE_SECONDS = 3
_POLL_SECONDS = 0.05

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    # Loading can change what admission chose, when a model turns out not to work.
    choice: Choice


Work = Callable[[RunLog], Coroutine[None, None, Ending]]


@dataclass(frozen=True)
class HeldRun:
    request: Request
    log: RunLog
    work: asyncio.Task[Ending]

    def let_go(self) -> None:
        """Stops without an ending, so that the run can go on from its log."""
        self.log.seal()
        self.work.cancel()


class HeldRuns:
    def __init__(
        self,
        database: Database,
        notices: Notices,
        holder: str,
        on_stored: Callable[[str], None],
        on_ended: Callable[[HeldRun], None],
        watcher: Watcher,
    ) -> None:
        self._database = database
        self._notices = notices
        self._holder = holder
        self._on_stored = on_stored
        self._on_ended = on_ended
        self._watcher = watcher
        self._runs: dict[str, HeldRun] = {}
        self._supervisors: dict[str, asyncio.Task[None]] = {}
        self._claiming: set[str] = set()
        self._stopped = False

    def __iter__(self) -> Iterator[HeldRun]:
        return iter(list(self._runs.values()))

    def __len__(self) -> int:
        return len(self._runs)

    def get(self, owner: str, run_id: str) -> HeldRun | None:
        run = self._runs.get(run_id)
        return run if run and run.log.claim.owner == owner else None

    def attends_to(self, token: str) -> bool:
        return token in self._supervisors or token in self._claiming

    @contextmanager
    def claiming(self, owner: str, run_id: str) -> Iterator[Claim]:
        """Store the claim and launch the run inside. One that is stored but never launched is adopted later."""
        claim = Claim(owner, run_id, self._holder)
        self._claiming.add(claim.token)
        try:
            yield claim
        finally:
            self._claiming.remove(claim.token)

    def launch(self, claim: Claim, request: Request, stored: Sequence[Event], work: Work) -> None:
        if self._stopped:
            return
        if earlier := self._runs.get(claim.run_id):
            earlier.let_go()
        watch = self._watcher(claim.owner, stored)
        watch.begin()
        with watched_by(watch):
            log = RunLog(self._database, self._notices, claim, stored, self._on_stored, watch.stored, self)
            context, supervising = contextvars.copy_context(), contextvars.copy_context()
        log.writer.add_done_callback(lambda _: watch.close())
        run = HeldRun(request, log, asyncio.create_task(work(log), context=context))
        # What an agent makes of a failed query is not worth keeping, so the step is done again later.
        context.run(on_fault.set, partial(_let_go_soon, asyncio.get_running_loop(), weakref.ref(run)))
        self._runs[claim.run_id] = run
        self._supervisors[claim.token] = asyncio.create_task(self._supervise(run), context=supervising)

    async def cancel(self, runs: Sequence[HeldRun]) -> None:
        for run in runs:
            run.work.cancel()
        if supervisors := [self._supervisors[run.log.claim.token] for run in runs]:
            await asyncio.wait(supervisors, timeout=_LAST_WRITE_SECONDS)

    async def settled(self) -> None:
        while self._supervisors or self._claiming:
            await asyncio.sleep(_POLL_SECONDS)

    async def hand_over(self) -> None:
        """Leaves what is unfinished to another process, or to the next start."""
        if self._stopped:
            return
        self._stopped = True
        for run in self:
            run.let_go()
        try:
            await asyncio.wait_for(self.settled(), _LAST_WRITE_SECONDS)
        except TimeoutError:
            for run in self:
                run.log.writer.cancel()
        try:
            await self._database.write(self._release, self._holder)
        except Exception as error:
            if (fault := storage_fault(error)) is None:
                raise
            logger.warning("Any unfinished runs are left to be adopted. %s", fault.detail)

    def _release(self, db: Connection) -> None:
        if store.release_runs(db, self._holder):
            self._notices.send(db, MOVED)

    async def _supervise(self, run: HeldRun) -> None:
        """Apart from the work itself, so that cancelling a run can't interrupt its ending."""
        claim = run.log.claim
        try:
            await asyncio.wait([run.work, run.log.writer], return_when=asyncio.FIRST_COMPLETED)
            if run.log.is_sealed or _met_a_storage_fault(run):
                run.let_go()
            else:
                run.log.emit(RunFinished(result=_final_result(run)))
                run.log.seal()
            await asyncio.wait([run.work, run.log.writer])
            if not run.work.cancelled():
                run.work.exception()  # Or asyncio would log one that no longer matters.
            self._on_ended(run)
        finally:
            del self._supervisors[claim.token]
            if self._runs.get(claim.run_id) is run:
                del self._runs[claim.run_id]


def _let_go_soon(loop: asyncio.AbstractEventLoop, held: weakref.ref[HeldRun]) -> None:
    """Weakly, since a run that its own task referred to would stay in memory until a full collection."""
    if run := held():
        loop.call_soon_threadsafe(run.let_go)


def _met_a_storage_fault(run: HeldRun) -> bool:
    return not run.work.cancelled() and storage_fault(run.work.exception()) is not None


def _final_result(run: HeldRun) -> Result:
    result = result_at_end(run.log.events)
    result.usage.seconds = run.log.elapsed
    if run.work.cancelled():
        return cancelled(result)
    if error := run.work.exception():
        return failed(result, error)
    ending = run.work.result()
    result.provider, result.model = ending.choice.provider, ending.choice.model_name
    result.warnings += ending.choice.warnings
    return with_outcome(result, ending.outcome)
