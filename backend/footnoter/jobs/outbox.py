"""Jobs on their way to a queue."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from footnoter.jobs.failures import is_passing
from footnoter.jobs.queues import Job

logger = logging.getLogger(__name__)

_SHORTEST_PAUSE_SECONDS = 0.005
_LONGEST_PAUSE_SECONDS = 1.0
# DBOS frees a job's place a moment after its handler returns, and does not say when.
_WAKE_AFTER_SECONDS = (0.005, 0.03, 0.15, 0.6)


@dataclass
class Request:
    queue: str
    priority: int
    # By `time.monotonic`.
    due_at: float = 0
    # Whether it is to run once more if the same job is in the queue already.
    insists: bool = True
    pause: float = _SHORTEST_PAUSE_SECONDS


class Outbox:
    """Holds a job while the same one still runs, or while the database is away, so that asking never fails."""

    def __init__(self, put: Callable[[Job, Request], bool], wake: Callable[[str], None]) -> None:
        self._put = put
        self._wake = wake
        self._requests: dict[Job, Request] = {}
        self._wakes: dict[str, list[float]] = {}
        self._changed = threading.Condition()
        self._closing = False
        self._failing = False
        self._thread = threading.Thread(target=self._keep_sending, name="job-outbox", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def add(self, job: Job, request: Request) -> None:
        with self._changed:
            if request.insists or job not in self._requests:
                self._requests[job] = request
                self._changed.notify()

    def place_freed(self, queue: str) -> None:
        with self._changed:
            self._wakes[queue] = [time.monotonic() + seconds for seconds in _WAKE_AFTER_SECONDS]
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join()

    def send_the_rest(self) -> None:
        """Once stopped. What can't be sent is found again from the rows."""
        for job, request in list(self._requests.items()):
            self._send(job, request)
            if self._failing:
                return

    def _keep_sending(self) -> None:
        while (due := self._wait()) is not None:
            jobs, queues = due
            for job, request in jobs:
                self._send(job, request)
                if self._failing or self._closing:
                    break
            for queue in queues:
                self._wake(queue)
            if self._failing:
                with self._changed:
                    self._changed.wait_for(lambda: self._closing, _LONGEST_PAUSE_SECONDS)

    def _wait(self) -> tuple[list[tuple[Job, Request]], list[str]] | None:
        with self._changed:
            while not self._closing:
                now = time.monotonic()
                jobs = [(job, request) for job, request in self._requests.items() if request.due_at <= now]
                queues = [queue for queue, times in self._wakes.items() if times and times[0] <= now]
                for queue in queues:
                    self._wakes[queue] = [moment for moment in self._wakes[queue] if moment > now]
                if jobs or queues:
                    return jobs, queues
                moments = [request.due_at for request in self._requests.values()]
                moments += [times[0] for times in self._wakes.values() if times]
                self._changed.wait(min(moments) - now if moments else None)
            return None

    def _send(self, job: Job, request: Request) -> None:
        try:
            settled = self._put(job, request) or not request.insists
        except Exception as error:
            if not self._failing:
                cause = type(error).__name__
                logger.warning("Could not queue a job yet (%s).", cause, exc_info=not is_passing(error))
            self._failing = True
            return
        self._failing = False
        with self._changed:
            if not settled:
                request.due_at = time.monotonic() + request.pause
                request.pause = min(2 * request.pause, _LONGEST_PAUSE_SECONDS)
            elif self._requests.get(job) is request:
                del self._requests[job]
