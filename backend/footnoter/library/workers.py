"""Worker processes under time and memory caps. Files from outside are opened nowhere else."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from footnoter.core.errors import FootnoterError
from footnoter.jobs import JobInterruptedError

_WATCH_SECONDS = 0.02
# When the cores are full, the server gets about nine times a worker's share.
_NICENESS = 10
# PDFium gives little memory back, so a worker that has grown is replaced.
_RETIRE_ABOVE_MB = 150
# Each of these would otherwise reserve address space for every core, and a large machine would hit the cap.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


class ReaderCrashedError(FootnoterError):
    def __init__(self) -> None:
        super().__init__("unreadable", "This file crashed its reader. Export it again.")


class _Worker:
    def __init__(self, memory_mb: int, urgent: bool) -> None:
        command = [sys.executable, "-P", "-m", "footnoter.library.worker_main", str(memory_mb)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT
        )
        self._watched = psutil.Process(self.process.pid)
        if not urgent and os.name == "posix":
            with suppress(psutil.Error):
                self._watched.nice(os.nice(0) + _NICENESS)
        # As last weighed.
        self.megabytes = 0.0
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self.replies.put(line)
        self.replies.put(b"")

    def send(self, task: str, arguments: dict[str, Any]) -> None:
        assert self.process.stdin
        # A dead worker shows as the end of its replies.
        with suppress(OSError):
            self.process.stdin.write(json.dumps([task, arguments]).encode() + b"\n")
            self.process.stdin.flush()

    def weigh(self) -> float:
        with suppress(psutil.Error):
            self.megabytes = self._watched.memory_info().rss / 2**20
        return self.megabytes

    def kill(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


class WorkerPool:
    """Starts workers as they are needed, up to `size`. Calls block."""

    def __init__(
        self,
        size: int,
        timeout_seconds: float,
        memory_mb: int,
        retire_above_mb: int = _RETIRE_ABOVE_MB,
        urgent: bool = False,
    ) -> None:
        """`urgent` is for work that an answer waits for."""
        self._urgent = urgent
        self._retire_above_mb = retire_above_mb
        self._timeout_seconds = timeout_seconds
        self._memory_mb = memory_mb
        self._slots = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._closed = False

    def warm(self) -> None:
        """Have a worker waiting, so that the next call does not pay for starting one."""
        if self._slots.acquire(blocking=False):
            with suppress(JobInterruptedError):
                self._give_back(self._take())
            self._slots.release()

    def call(self, task: str, abandon: threading.Event | None = None, **arguments: Any) -> Any:
        """Run a task of `worker_main`. The time limit starts once a worker is free."""
        with self._slots:
            worker = self._take()
            try:
                worker.send(task, arguments)
                reply = self._reply(worker, abandon)
            except BaseException:
                worker.kill()
                raise
            self._give_back(worker)
        if "code" in reply:
            raise FootnoterError(reply["code"], reply["detail"])
        return reply["result"]

    def rest(self) -> None:
        """Give back the memory of idle workers."""
        with self._lock:
            while self._idle:
                self._idle.pop().kill()

    def close(self) -> None:
        """Busy workers are stopped by their callers, which get JobInterruptedError."""
        self._closed = True
        self.rest()

    def _take(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise JobInterruptedError
            while self._idle:
                worker = self._idle.pop()
                if worker.process.poll() is None:
                    return worker
                worker.kill()
            return _Worker(self._memory_mb, self._urgent)

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            if self._closed or worker.megabytes > self._retire_above_mb:
                worker.kill()
            else:
                self._idle.append(worker)

    def _reply(self, worker: _Worker, abandon: threading.Event | None) -> dict[str, Any]:
        deadline = time.monotonic() + self._timeout_seconds
        while True:
            try:
                line = worker.replies.get(timeout=min(_WATCH_SECONDS, self._timeout_seconds))
            except queue.Empty:
                line = None
            if self._closed or (abandon and abandon.is_set()):
                raise JobInterruptedError
            if line is not None and not line.endswith(b"\n"):
                raise ReaderCrashedError
            reply: dict[str, Any] = json.loads(line) if line else {}
            if "out_of_memory" in reply or worker.weigh() > self._memory_mb:
                raise FootnoterError(
                    "parse_out_of_memory",
                    f"Reading this file took more than {self._memory_mb:,} MB of memory. "
                    "Split it, or raise FOOTNOTER_PARSE_MEMORY_MB.",
                )
            if reply:
                return reply
            if time.monotonic() > deadline:
                raise FootnoterError(
                    "parse_timeout",
                    f"Reading this file took more than {self._timeout_seconds:g} seconds. "
                    "Split it, or raise FOOTNOTER_PARSE_TIMEOUT_SECONDS.",
                )
