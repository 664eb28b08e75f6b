"""`footnoter worker` as a real process, beside a server that leaves it the jobs."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import psycopg

from tests.support.app import ok
from tests.support.pdfs import make_pdf

COMMAND = [sys.executable, "-m", "footnoter.cli.main", "worker"]


@contextmanager
def worker():
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def upload(api, data, wait):
    return api.post(f"/api/upload?wait={wait}", files={"file": ("a.pdf", data)})


def test_a_worker_refuses_sqlite(data_dir):
    done = subprocess.run(COMMAND, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "FOOTNOTER_DATABASE_URL" in done.stderr
    assert not data_dir.exists()


def test_a_worker_reads_for_a_server_that_does_not(on_postgres, open_app, data_dir):
    # Both start at once, on an empty database.
    with worker() as process:
        api = open_app(FOOTNOTER_RUN_JOBS="false")
        document = ok(upload(api, make_pdf("Otters hold hands."), "ready"))
        assert document["status"] == "ready"
        (hit,) = ok(api.post("/api/search", json={"query": "otters"}))["results"]
        assert hit["document_id"] == document["id"]
        assert upload(api, make_pdf("Locked", password="sesame"), "searchable").json()["code"] == (
            "password_required"
        )
        assert not [c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
    with psycopg.connect(on_postgres) as db:
        assert db.execute("SELECT role FROM processes").fetchall() == [("server",)]
        assert db.execute("SELECT process FROM job_takers").fetchall() == []
    assert not {".lock", ".server", "jobs.db"} & {path.name for path in data_dir.iterdir()}
