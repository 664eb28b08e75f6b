import queue
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from footnoter.jobs import Jobs
from footnoter.jobs.crew import Crew
from footnoter.store.notices import Notices
from footnoter.store.objects import StorageError
from footnoter.store.presence import Presence
from tests.support.app import WAIT_SECONDS
from tests.support.cluster import eventually

CRASH = """
import os, pathlib, sys, threading
from footnoter.jobs import Jobs
jobs = Jobs(pathlib.Path(sys.argv[1]))
jobs.register("work", lambda key: os._exit(9))
jobs.start("work", "id-1")
threading.Event().wait()
"""

# Other source for the workflow, and no queue, as in the release before there were queues.
CRASH_OF_AN_EARLIER_RELEASE = """
import os, sys
from dbos import DBOS, WorkflowSerializationFormat
DBOS(config={"name": "footnoter", "system_database_url": f"sqlite:///{sys.argv[1]}", "application_version": "1"})
@DBOS.workflow(name="job", serialization_type=WorkflowSerializationFormat.PORTABLE)
def workflow(name, key):
    os._exit(9)
DBOS.launch()
DBOS.start_workflow(workflow, "work", "id-1").get_result()
"""


@pytest.fixture
def jobs(tmp_path):
    with closing(Jobs(tmp_path / "jobs.db")) as jobs:
        yield jobs


@pytest.mark.parametrize("script", [CRASH, CRASH_OF_AN_EARLIER_RELEASE], ids=["this release", "upgrade"])
def test_a_job_cut_short_by_a_crash_runs_at_the_next_launch(jobs, tmp_path, script):
    crashed = subprocess.run([sys.executable, "-c", script, tmp_path / "jobs.db"], timeout=WAIT_SECONDS)
    assert crashed.returncode == 9
    seen = queue.Queue()
    jobs.register("work", seen.put)
    jobs.launch()
    assert seen.get(timeout=WAIT_SECONDS) == "id-1"


def test_a_job_asked_for_while_it_runs_runs_once_more(jobs):
    seen, released = queue.Queue(), threading.Event()

    def work(key):
        seen.put(key)
        released.wait(WAIT_SECONDS)

    jobs.register("work", work)
    jobs.start("work", "id-1")
    assert seen.get(timeout=WAIT_SECONDS) == "id-1"
    jobs.start("work", "id-1")
    assert jobs.count_running() == {"upkeep": 1}
    released.set()
    assert seen.get(timeout=WAIT_SECONDS) == "id-1"


def test_a_job_is_tried_again_after_a_fault_of_the_storage(jobs):
    faults, done = [StorageError("The bucket is away.")], threading.Event()

    def work(_):
        if faults:
            raise faults.pop()
        done.set()

    jobs.register("work", work)
    jobs.start("work")
    assert done.wait(WAIT_SECONDS)
    jobs.close()
    assert jobs.count_ended() == {"done": 1, "retried": 1, "failed": 0}


def test_work_that_has_lost_its_job_is_found_from_the_rows(jobs):
    seen = queue.Queue()
    jobs.register("work", seen.put, at_once=1, due=lambda: [("id-1", 0)])
    jobs.launch()
    assert seen.get(timeout=WAIT_SECONDS) == "id-1"


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_a_command_does_its_own_job_once_the_last_worker_has_gone(database, tmp_path):
    def crew(role, takes):
        return Crew(database, Presence(database, role, WAIT_SECONDS), Notices(database), takes, None)

    worker, seen = crew("worker", "all"), queue.Queue()
    with closing(Jobs.in_folder(tmp_path, crew("command", "own"))) as jobs:
        jobs.register("work", seen.put)
        with closing(worker.presence):
            worker.presence.start()
            worker.enlist()
            jobs.start("work", "id-1")
            eventually(lambda: jobs.count_waiting() == {"upkeep": 1})
            assert seen.empty()
        assert seen.get(timeout=WAIT_SECONDS) == "id-1"
