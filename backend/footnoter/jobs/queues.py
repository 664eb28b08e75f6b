"""The queues, and all that Footnoter asks of DBOS. Every method blocks."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Engine, create_engine, event, func, select

# These two are stored with every job, so changing either would strand those that are pending.
# DBOS's own version changes with the source.
_APPLICATION_VERSION = "1"
_WORKFLOW = "job"
_APPLICATION = "footnoter"
_THREADS = 64
# A queue is woken when it has work, so polling only makes good a lost notice.
_POLL_SECONDS = 2
_MOST_CRASHES = 10
_LARGEST_PRIORITY = 2**31 - 1
# Given an engine, DBOS reads only the kind of database from these.
_PLACEHOLDER_URLS = {"sqlite": "sqlite:///jobs", "postgresql": "postgresql://unused@unused.invalid/jobs"}
# DBOS is global to a process.
_in_use = threading.Lock()


class Job(NamedTuple):
    name: str
    key: str


class Entry(NamedTuple):
    """A job's place in a queue."""

    id: str
    job: Job
    process: str


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = "IMMEDIATE"
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA foreign_keys=ON")


def _configure_postgres(connection: Any, _: object) -> None:
    # A process that freezes while it takes a job must not keep that job from the others.
    connection.execute("SET idle_in_transaction_session_timeout = '30s'")
    connection.commit()


def _engine(location: Path | URL) -> Engine:
    if isinstance(location, Path):
        url = URL.create("sqlite", database=str(location))
        engine = create_engine(url, connect_args={"timeout": 60}, max_overflow=_THREADS)
        event.listen(engine, "connect", _configure_sqlite)
    else:
        options = {"connect_timeout": 5, "keepalives_idle": 30}
        engine = create_engine(
            location, connect_args=options, pool_size=4, max_overflow=4, pool_pre_ping=True
        )
        event.listen(engine, "connect", _configure_postgres)
    return engine


class Queues:
    def __init__(self, location: Path | URL, process: str) -> None:
        from dbos import DBOSClient

        logging.getLogger("dbos").setLevel(logging.ERROR)
        self._process = process
        self._engine = _engine(location)
        self._taking = ExitStack()
        self._taken: set[str] = set()
        try:
            self._client = DBOSClient(
                system_database_engine=self._engine,
                application_name=_APPLICATION,
                retry_connection_errors=False,
            )
            # Launching would migrate too, but notices a queue that is registered after it a second late.
            self._client._sys_db.run_migrations()
        except BaseException:
            self._engine.dispose()
            raise

    def take_from(self, at_once: Mapping[str, int], run: Callable[[str, Job], None]) -> None:
        """Runs jobs in threads from now on, as many of each queue's at once as `at_once` says."""
        from dbos import DBOS, WorkflowSerializationFormat

        if not _in_use.acquire(blocking=False):
            raise RuntimeError("Another library is open in this process. Close it first.")
        self._taking.callback(_in_use.release)
        for queue, count in at_once.items():
            self._client.register_queue(queue, worker_concurrency=count, polling_interval_sec=_POLL_SECONDS)
        self._taking.callback(DBOS.destroy, destroy_registry=True)
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": _PLACEHOLDER_URLS[self._engine.dialect.name],
                "system_database_engine": self._engine,
                "application_version": _APPLICATION_VERSION,
                "executor_id": self._process,
                "log_level": "ERROR",
                "max_executor_threads": _THREADS,
                "use_listen_notify": False,
                # Shutting down waits out one of these.
                "notification_listener_polling_interval_sec": 0.05,
            }
        )

        @DBOS.workflow(
            name=_WORKFLOW,
            serialization_type=WorkflowSerializationFormat.PORTABLE,
            max_recovery_attempts=_MOST_CRASHES,
        )
        def workflow(name: str, key: str) -> None:
            run(DBOS.workflow_id or "", Job(name, key))

        DBOS.listen_queues(list(at_once))
        DBOS.launch()
        self._taken = set(at_once)
        self.wake(*at_once)

    def put(self, queue: str, job: Job, priority: int) -> bool:
        """False if the same job is waiting or running, anywhere. The lowest priority goes first."""
        from dbos import EnqueueOptions, WorkflowSerializationFormat, error

        options: EnqueueOptions = {
            "workflow_name": _WORKFLOW,
            "queue_name": queue,
            "app_version": _APPLICATION_VERSION,
            "deduplication_id": " ".join(job),
            "priority": min(1 + max(0, priority), _LARGEST_PRIORITY),
            "serialization_type": WorkflowSerializationFormat.PORTABLE,
        }
        try:
            self._client.enqueue(options, *job)
        except error.DBOSQueueDeduplicatedError:
            return False
        return True

    def wake(self, *queues: str) -> None:
        from dbos import DBOS

        for queue in self._taken.intersection(queues):
            DBOS.wake_queue(queue)

    def has_waiting(self, queue: str) -> bool:
        return bool(self._ids(status="ENQUEUED", queue_name=queue, limit=1))

    def count_waiting(self) -> dict[str, int]:
        """By queue. DBOS's own interface could only list them all."""
        from dbos._schemas.system_database import SystemSchema

        entries = SystemSchema.workflow_status.c
        query = select(entries.queue_name, func.count()).where(entries.status == "ENQUEUED")
        with self._client._sys_db.engine.connect() as db:
            return dict(db.execute(query.group_by(entries.queue_name)).all())

    def holds(self, entry_id: str) -> bool:
        return bool(self._ids(workflow_ids=[entry_id], status="PENDING", executor_id=self._process))

    def taken(self) -> list[Entry]:
        return self._entries("PENDING")

    def hopeless(self) -> list[Entry]:
        """Those whose process has died every time."""
        return self._entries("MAX_RECOVERY_ATTEMPTS_EXCEEDED")

    def adopt(self, dead: Sequence[str]) -> None:
        from dbos import DBOS

        DBOS.recover_workflows(list(dead))
        self.wake(*self._taken)

    def remove(self, entry_id: str) -> None:
        self._client.delete_workflows([entry_id])

    def remove_finished(self) -> None:
        if finished := self._ids(status=["SUCCESS", "ERROR", "CANCELLED"], limit=5000):
            self._client.delete_workflows(finished)

    def stop_taking(self) -> None:
        self._taken = set()
        self._taking.close()

    def close(self) -> None:
        try:
            self.stop_taking()
        finally:
            self._engine.dispose()

    def _ids(self, **filters: Any) -> list[str]:
        found = self._client.list_workflows(load_input=False, load_output=False, **filters)
        return [workflow.workflow_id for workflow in found]

    def _entries(self, status: str) -> list[Entry]:
        return [
            Entry(workflow.workflow_id, Job(*workflow.input["args"]), workflow.executor_id or "")
            for workflow in self._client.list_workflows(status=status, load_output=False)
            if workflow.input
        ]
