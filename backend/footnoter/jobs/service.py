"""Runs the handlers of jobs, tries them again, and finds work that has lost its job."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from footnoter.jobs.crew import Crew
from footnoter.jobs.failures import JobInterruptedError, is_passing
from footnoter.jobs.outbox import Outbox, Request
from footnoter.jobs.queues import Job, Queues

logger = logging.getLogger(__name__)

_UPKEEP = "upkeep"
# DBOS's default, under which a start recovers what the last one left.
_ONLY_PROCESS = "local"
_ROUND_SECONDS = 2
_LONGEST_RETRY_SECONDS = 15
_STOP_SECONDS = 30

_entry: ContextVar[str | None] = ContextVar("job_entry", default=None)

# The keys that the rows say need a job, each with its priority. A page of them is enough.
Due = Callable[[], Iterable[tuple[str, int]]]


@dataclass(frozen=True)
class _Kind:
    handler: Callable[[str], object]
    queue: str
    due: Due | None
    give_up: Callable[[str], object] | None


class Jobs:
    """Runs handlers in threads. A handler takes one id, and must be safe to run again.

    DBOS stores arguments, results and errors, so nothing but the id is shown to it. One job never runs
    twice at once, in any process: asked for while it runs, it runs once more afterwards. Every method blocks.
    """

    def __init__(self, path: Path, crew: Crew | None = None) -> None:
        """With a crew, the queues are in its database, and `path` is not used."""
        self._location = crew.database.engine.url if crew else path
        self._crew = crew
        self._process = crew.presence.id if crew else _ONLY_PROCESS
        self.takes = crew.takes if crew else "all"
        self._kinds: dict[str, _Kind] = {}
        self._at_once = {_UPKEEP: 2}
        self._queues: Queues | None = None
        self._outbox = Outbox(self._put, self._wake)
        self._running: set[Job] = set()
        self._setbacks: dict[Job, int] = {}
        self._idle_entries: set[str] = set()
        self._ended = {"done": 0, "retried": 0, "failed": 0}
        # What a command has left to the others, and would have to do itself if they all went.
        self._handed_over: dict[Job, Request] = {}
        self._changed = threading.Condition()
        self._lifecycle = threading.Lock()
        self._rounds = threading.Thread(target=self._keep_making_rounds, name="job-rounds", daemon=True)
        self._draining = threading.Event()
        self.stopping = threading.Event()
        if crew:
            crew.on_announcement(self._wake)

    @classmethod
    def in_folder(cls, data_dir: Path, crew: Crew | None = None) -> "Jobs":
        return cls(data_dir.absolute() / "jobs.db", crew)

    def register(
        self,
        name: str,
        handler: Callable[[str], object],
        at_once: int | None = None,
        due: Due | None = None,
        give_up: Callable[[str], object] | None = None,
    ) -> None:
        """With `at_once`, the jobs get a queue of their own, and each process runs that many at a time.

        `give_up` is told of a job that its process has died of, time after time.
        """
        self._kinds[name] = _Kind(handler, name if at_once else _UPKEEP, due, give_up)
        if at_once:
            self._at_once[name] = at_once

    def launch(self) -> None:
        """Open the queues and start taking jobs, those that a crash cut short among them."""
        with self._lifecycle:
            if self._queues or self._draining.is_set():
                return
            queues = self._queues = Queues(self._location, self._process)
            try:
                if self.takes == "all":
                    if self._crew:
                        self._crew.enlist()
                    queues.take_from(self._at_once, self._run)
                if self.takes != "none":
                    self._rounds.start()
            except BaseException:
                self._queues = None
                queues.close()
                raise
            self._outbox.start()

    def start(self, name: str, key: str = "", priority: int = 0) -> None:
        """The lowest priority goes first."""
        self._outbox.add(Job(name, key), Request(self._queue_of(name), priority))
        if self._queues is None:
            self.launch()

    def require_held(self) -> None:
        """For a handler about to record a failure, which may only be that this process was frozen."""
        if self._crew and self._queues and (entry := _entry.get()) and not self._queues.holds(entry):
            raise JobInterruptedError

    def is_unattended(self) -> bool:
        """Whether no process that is alive would do a job."""
        return self.takes == "none" and self._crew is not None and self._crew.is_empty()

    def count_running(self) -> dict[str, int]:
        """By queue, in this process."""
        with self._changed:
            counts = Counter(self._queue_of(job.name) for job in self._running)
        return {queue: counts[queue] for queue in self._at_once}

    def count_waiting(self) -> dict[str, int]:
        """By queue, for any process to take."""
        queues = self._queues
        return dict.fromkeys(self._at_once, 0) | (queues.count_waiting() if queues else {})

    def count_ended(self) -> dict[str, int]:
        """This process's attempts, by outcome."""
        return dict(self._ended)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def begin_no_more(self) -> None:
        """Those that run go on. Does not block."""
        self._draining.set()

    def stop(self) -> None:
        """Tell the handlers, which watch `stopping`. Does not block."""
        self._draining.set()
        self.stopping.set()

    def close(self) -> None:
        """Wait for the handlers, and put what they left undone back in the queues."""
        self.stop()
        with self._changed:
            self._changed.wait_for(lambda: not self._running, _STOP_SECONDS)
        with self._lifecycle:
            if (queues := self._queues) is None:
                return
            if self._rounds.is_alive():
                self._rounds.join()
            self._outbox.stop()
            try:
                queues.stop_taking()
                self._outbox.send_the_rest()
                if self._crew:
                    # Its lease ends in any case.
                    with suppress(Exception):
                        self._crew.leave()
            finally:
                self._queues = None
                queues.close()

    def _queue_of(self, name: str) -> str:
        return self._kinds[name].queue if name in self._kinds else _UPKEEP

    def _put(self, job: Job, request: Request) -> bool:
        if self._queues is None or job in self._running:
            return False
        if self._crew and self.takes == "own" and not self._draining.is_set() and self._crew.is_empty():
            return self._run_here(job, request.queue)
        if self.takes == "own":
            self._handed_over[job] = request
        if not self._queues.put(request.queue, job, request.priority):
            return False
        # One that is handed back is offered to the others first.
        if job not in self._setbacks or not self._crew:
            self._wake(request.queue)
        if self._crew:
            self._crew.announce(request.queue)
        return True

    def _run_here(self, job: Job, queue: str) -> bool:
        with self._changed:
            if sum(self._queue_of(other.name) == queue for other in self._running) >= self._at_once[queue]:
                return False
            self._running.add(job)
        threading.Thread(target=self._attempt, args=(job,), name="job", daemon=True).start()
        return True

    def _wake(self, queue: str | None) -> None:
        if (queues := self._queues) and not self._draining.is_set():
            queues.wake(*([queue] if queue else self._at_once))

    def _run(self, entry_id: str, job: Job) -> None:
        with self._changed:
            if job in self._running or self._draining.is_set():
                self._outbox.add(job, Request(self._queue_of(job.name), 0))
                return
            self._running.add(job)
        token = _entry.set(entry_id)
        try:
            self._attempt(job)
        finally:
            _entry.reset(token)

    def _attempt(self, job: Job) -> None:
        outcome = "retried"
        try:
            if job.name not in self._kinds:
                # A newer release asked for it, and is the one to do it.
                raise JobInterruptedError
            self._kinds[job.name].handler(job.key)
            outcome = "done"
        except JobInterruptedError:
            self._try_again(job, 1)
        except Exception as error:
            if is_passing(error):
                pause = min(2 ** self._setbacks.get(job, 0), _LONGEST_RETRY_SECONDS)
                logger.warning(
                    "The job %s %s is tried again in %d s (%s).", *job, pause, type(error).__name__
                )
                self._try_again(job, pause)
            else:
                logger.exception("The job %s %s failed.", *job)
                outcome = "failed"
        finally:
            if outcome != "retried":
                self._setbacks.pop(job, None)
            with self._changed:
                self._ended[outcome] += 1
                self._running.discard(job)
                self._changed.notify_all()
            self._outbox.place_freed(self._queue_of(job.name))

    def _try_again(self, job: Job, pause: float) -> None:
        self._setbacks[job] = self._setbacks.get(job, 0) + 1
        self._outbox.add(job, Request(self._queue_of(job.name), 0, time.monotonic() + pause))

    def _keep_making_rounds(self) -> None:
        failing = False
        while (queues := self._queues) and not self._draining.is_set():
            try:
                if self.takes == "all":
                    self._make_round(queues)
                else:
                    self._take_back()
                failing = False
            except Exception as error:
                if not failing:
                    cause = type(error).__name__
                    logger.warning("Could not look for jobs (%s).", cause, exc_info=not is_passing(error))
                failing = True
            self._draining.wait(_ROUND_SECONDS)

    def _take_back(self) -> None:
        if self._handed_over and self._crew and self._crew.is_empty():
            while self._handed_over:
                job, request = self._handed_over.popitem()
                self._outbox.add(job, Request(request.queue, request.priority))

    def _make_round(self, queues: Queues) -> None:
        taken = queues.taken()
        if self._crew:
            self._crew.enlist()
            if dead := self._crew.dead_among({entry.process for entry in taken}):
                queues.adopt(sorted(dead))
        # DBOS gives up recording a job's end on a full disk, and the job could then never be queued again.
        idle = [entry for entry in taken if entry.process == self._process and entry.job not in self._running]
        for entry in idle:
            if entry.id in self._idle_entries:
                queues.remove(entry.id)
                self.start(*entry.job)
        self._idle_entries = {entry.id for entry in idle}
        for entry in queues.hopeless():
            logger.error("Gave up the job %s %s, since its process died every time.", *entry.job)
            if (kind := self._kinds.get(entry.job.name)) and kind.give_up:
                kind.give_up(entry.job.key)
            queues.remove(entry.id)
        queues.remove_finished()
        self._queue_what_is_due(queues, {entry.job for entry in taken})

    def _queue_what_is_due(self, queues: Queues, taken: set[Job]) -> None:
        """The rows hold the truth: a process can die between changing one and asking for its job."""
        for name, kind in self._kinds.items():
            if kind.due and not queues.has_waiting(kind.queue):
                for key, priority in kind.due():
                    if (job := Job(name, key)) not in taken:
                        self._outbox.add(job, Request(kind.queue, priority, insists=False))
