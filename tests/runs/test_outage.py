import sqlite3
import threading
import time
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from tests.runs.test_approvals import LETTER, POSTED, pause, replayed
from tests.runs.test_service import PLAN, QUESTION
from tests.support.app import WAIT_SECONDS, Held, ok, problem, streamed_answer, until
from tests.support.library import KETTLE
from tests.support.model import plan_reply


@contextmanager
def refusing_connections(postgres, url):
    name = url.rpartition("/")[2]
    postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    postgres.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")
    try:
        yield
    finally:
        postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@contextmanager
def sqlite_at_its_size():
    """SQLite then fails as on a full disk, whenever it needs another page."""
    limited = set()

    def limit(connection, *_):
        limited.add(connection)
        connection.execute("PRAGMA max_page_count=1")

    sa.event.listen(sa.Pool, "checkout", limit)
    try:
        yield
    finally:
        sa.event.remove(sa.Pool, "checkout", limit)
        for connection in limited:
            with suppress(sqlite3.ProgrammingError):  # It has been closed.
                connection.execute("PRAGMA max_page_count=1000000")


def test_runs_carry_on_after_a_database_outage(postgres, on_postgres, post, open_app, llm, caplog):
    api = open_app(FOOTNOTER_LEASE_SECONDS=2)
    api.upload("Italy-111.pdf", *KETTLE)
    paused, posting, posted = pause(api, llm), threading.Event(), threading.Event()
    post.answer = lambda *_: (posting.set(), posted.wait(WAIT_SECONDS), POSTED)[-1]
    path = f"/runs/{paused['run_id']}/approvals/{paused['approvals'][0]['id']}"
    ok(api.post(f"{path}?wait=false", json={"decision": "approve"}))
    assert posting.wait(WAIT_SECONDS)

    # This run searches as soon as it has its plan, which comes during the outage.
    planning = Held("", plan_reply("internal_agent"))
    llm.will_say(planning)
    llm.otherwise = lambda body: POSTED if "Bob" in str(body) else "The warranty lasts 24 months."
    with api.asking("How long is the warranty in my italy document?") as events:
        assert planning.reached.wait(WAIT_SECONDS)
        with refusing_connections(postgres, on_postgres):
            planning.released.set()
            posted.set()
            for response in (api.get("/conversations"), api.post("/orchestrate", json={"query": "Hello"})):
                assert problem(response) == (503, "database_unavailable") and response.headers["Retry-After"]
            deadline = time.monotonic() + WAIT_SECONDS
            while caplog.text.count("waits to be stored") < 2:
                assert time.monotonic() < deadline
                time.sleep(0.02)
        result = list(events)[-1]["result"]
    assert (result["status"], result["citations"][0]["page"]) == ("answered", 3) and replayed(api, result)
    result = api.events(paused["run_id"])[-1]["result"]
    assert (result["tool_calls"][0]["result"], post.letters) == (POSTED, [LETTER])


def test_a_full_disk_is_explained_and_the_run_ends_once_there_is_space(api, llm):
    held = Held("Rivers carry salt", " to the sea" * 3000 + ".")
    llm.will_say(PLAN, held)
    with api.asking(QUESTION) as events:
        run_id = until(events, "answer_delta")[0]["run_id"]
        with sqlite_at_its_size():
            held.released.set()
            assert "run_finished" not in [event["type"] for event in events]
            assert problem(api.post("/orchestrate", json={"query": "why " * 4000})) == (507, "storage_failed")
            assert ok(api.get(f"/runs/{run_id}"))["status"] == "running"
    deadline = time.monotonic() + WAIT_SECONDS
    while (events := api.events(run_id))[-1]["type"] != "run_finished":
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert events[-1]["result"]["status"] == "answered" and streamed_answer(events).count("the sea") == 3000
