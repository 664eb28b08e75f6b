"""Background jobs, run as DBOS workflows so that they outlive a crash."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy import URL, create_engine, event

logger = logging.getLogger(__name__)

# DBOS recovers only workflows of its own application version, which by default changes with the source.
_APPLICATION_VERSION = "1"
_THREADS = 64
# DBOS is global to a process.
_in_use = threading.Lock()


class JobInterruptedError(Exception):
    """The process is shutting down. The work is picked up at the next start."""


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = "IMMEDIATE"
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA foreign_keys=ON")


class Jobs:
    """Runs handlers in threads. A handler takes one id, and must be safe to run again.

    DBOS stores arguments, results and errors, so nothing but the id is shown to it. One job never runs
    twice at once: asked for while it runs, it runs once more afterwards. Every method blocks.
    """

    def __init__(self, path: Path) -> None:
        self._url = URL.create("sqlite", database=str(path))
        self._handlers: dict[str, Callable[[str], None]] = {}
        self._run_again: dict[tuple[str, str], bool] = {}
        self._changed = threading.Condition()
        self._lifecycle = threading.Lock()
        self._workflow: Callable[[str, str], None] | None = None
        self.stopping = threading.Event()

    @classmethod
    def in_folder(cls, data_dir: Path) -> "Jobs":
        return cls(data_dir.absolute() / "jobs.db")

    def register(self, name: str, handler: Callable[[str], None]) -> None:
        self._handlers[name] = handler

    def launch(self) -> None:
        """Start DBOS, which resumes the jobs that a crash cut short."""
        with self._lifecycle:
            if self._workflow is None and not self.stopping.is_set():
                self._launch()

    def start(self, name: str, key: str = "") -> None:
        self.launch()
        with self._lifecycle:
            if self._workflow is not None and not self.stopping.is_set():
                from dbos import DBOS

                DBOS.start_workflow(self._workflow, name, key)

    def close(self) -> None:
        """Wait for running handlers, which watch `stopping`, then shut DBOS down."""
        self.stopping.set()
        with self._changed:
            self._changed.wait_for(lambda: not self._run_again, timeout=30)
        with self._lifecycle:
            if self._workflow is not None:
                self._workflow = None
                self._destroy()

    def _launch(self) -> None:
        from dbos import DBOS, WorkflowSerializationFormat

        if not _in_use.acquire(blocking=False):
            raise RuntimeError("Another library is open in this process. Close it first.")
        self._engine = create_engine(self._url, connect_args={"timeout": 60}, max_overflow=_THREADS)
        event.listen(self._engine, "connect", _configure_sqlite)
        try:
            DBOS(
                config={
                    "name": "footnoter",
                    "system_database_url": "sqlite:///jobs",
                    "system_database_engine": self._engine,
                    "application_version": _APPLICATION_VERSION,
                    "log_level": "ERROR",
                    "max_executor_threads": _THREADS,
                    # Shutting down waits out one of these.
                    "notification_listener_polling_interval_sec": 0.05,
                }
            )

            @DBOS.workflow(name="job", serialization_type=WorkflowSerializationFormat.PORTABLE)
            def workflow(name: str, key: str) -> None:
                self._run(name, key)

            DBOS.launch()
            finished = DBOS.list_workflows(
                status="SUCCESS", limit=10_000, load_input=False, load_output=False
            )
            if finished:
                DBOS.delete_workflows([job.workflow_id for job in finished])
        except BaseException:
            self._destroy()
            raise
        self._workflow = workflow

    def _destroy(self) -> None:
        from dbos import DBOS

        try:
            DBOS.destroy(destroy_registry=True)
            self._engine.dispose()
        finally:
            _in_use.release()

    def _run(self, name: str, key: str) -> None:
        job = (name, key)
        with self._changed:
            running = job in self._run_again
            self._run_again[job] = True
        while not running and self._claim(job):
            try:
                self._handlers[name](key)
            except JobInterruptedError:
                logger.info("The job %s %s will continue at the next start.", name, key)
            except Exception:
                logger.exception("The job %s %s failed.", name, key)

    def _claim(self, job: tuple[str, str]) -> bool:
        with self._changed:
            if self._run_again[job] and not self.stopping.is_set():
                self._run_again[job] = False
                return True
            del self._run_again[job]
            self._changed.notify_all()
            return False
