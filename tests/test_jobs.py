import queue
import subprocess
import sys
from contextlib import closing

from footnoter.jobs import Jobs

CRASH = """
import os, pathlib, sys, threading
from footnoter.jobs import Jobs
jobs = Jobs(pathlib.Path(sys.argv[1]))
jobs.register("work", lambda key: os._exit(9))
jobs.start("work", "id-1")
threading.Event().wait()
"""


def test_a_job_cut_short_by_a_crash_runs_at_the_next_launch(tmp_path):
    assert subprocess.run([sys.executable, "-c", CRASH, tmp_path / "jobs.db"], timeout=60).returncode == 9
    seen = queue.Queue()
    with closing(Jobs(tmp_path / "jobs.db")) as jobs:
        jobs.register("work", seen.put)
        jobs.launch()
        assert seen.get(timeout=30) == "id-1"
