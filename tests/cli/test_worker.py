"""`footnoter worker` as a real process, beside a server that leaves it the jobs."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import psycopg
import pytest

from footnoter.cli.worker import run_worker
from footnoter.core.errors import FootnoterError
from footnoter.settings import Settings
from footnoter.wiring import open_backend
from tests.support.app import footnoter, ok, problem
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
    with pytest.raises(FootnoterError, match="FOOTNOTER_DATABASE_URL"):
        run_worker()
    assert not data_dir.exists()


def test_a_workers_port_stays_on_loopback_without_accounts(on_postgres):
    with pytest.raises(FootnoterError, match="FOOTNOTER_AUTH"):
        run_worker("0.0.0.0", 0)


async def test_a_server_on_sqlite_may_not_leave_its_jobs_to_others(data_dir):
    with pytest.raises(FootnoterError, match="FOOTNOTER_RUN_JOBS"):
        async with open_backend(Settings(run_jobs=False), "server"):
            pass


def test_with_no_worker_an_upload_says_so_and_a_command_reads_its_own(
    on_postgres, open_app, tmp_path, monkeypatch
):
    monkeypatch.setattr("footnoter.library.service._UNATTENDED_SECONDS", 0.5)
    api = open_app(FOOTNOTER_RUN_JOBS="false")
    (path := tmp_path / "a.pdf").write_bytes(make_pdf("The fuse is rated 13 A."))
    assert problem(upload(api, path.read_bytes(), "searchable")) == (503, "no_worker")
    (document,) = ok(api.get("/api/documents"))["documents"]
    assert (
        document["status"] == "reading"
        and 'footnoter_jobs_waiting{queue="read"} 1' in api.get("/metrics").text
    )
    done = footnoter("ask", "What is the fuse rated?", path, "--provider", "extractive")
    assert done.returncode == 0 and "13 A" in done.stdout, done.stderr
    assert ok(api.get(f"/api/documents/{document['id']}"))["status"] == "ready"


def test_a_worker_reads_for_a_server_that_does_not(on_postgres, open_app, data_dir):
    # Both start at once, on an empty database.
    with worker() as process:
        api = open_app(FOOTNOTER_RUN_JOBS="false")
        document = ok(upload(api, make_pdf("Otters hold hands."), "ready"))
        assert document["status"] == "ready"
        (hit,) = ok(api.post("/api/search", json={"query": "otters"}))["results"]
        assert hit["document_id"] == document["id"]
        assert not [c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
    with psycopg.connect(on_postgres) as db:
        assert db.execute("SELECT role FROM processes").fetchall() == [("server",)]
        assert db.execute("SELECT process FROM job_takers").fetchall() == []
    assert not {".lock", ".server", "jobs.db"} & {path.name for path in data_dir.iterdir()}
