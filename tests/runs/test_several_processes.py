"""The app in this process and a `serve` beside it, on one Postgres."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.runs.test_approvals import LETTER, POSTED, REQUEST, pause, replayed
from tests.runs.test_service import PLAN, QUESTION
from tests.support.app import (
    WAIT_SECONDS,
    Held,
    events_in,
    ok,
    problem,
    server_process,
    streamed_answer,
    until,
)
from tests.support.library import KETTLE
from tests.support.model import plan_reply
from tests.support.tooling import native_call


def begin(api, llm, question=QUESTION, plan=PLAN):
    """Returns the model's reply, which is held halfway, and the events so far."""
    held = Held("Rivers carry salt", " to the sea.")
    llm.will_say(plan, held)
    with api.asking(question) as events:
        return held, until(events, "answer_delta")


def test_a_run_of_one_server_is_followed_decided_and_stopped_on_another(on_postgres, post, api, llm):
    with server_process() as (other, process):
        held, seen = begin(other, llm)
        path = f"/runs/{seen[0]['run_id']}"
        assert ok(api.get(path))["status"] == "running"
        with api.stream("GET", f"{path}/events", headers={"Last-Event-ID": "1"}) as response:
            events = events_in(response)
            assert until(events, "answer_delta") == seen[1:]
            held.released.set()
            assert seen + list(events) == other.events(seen[0]["run_id"])

        held, seen = begin(other, llm)
        result = ok(api.post(f"/runs/{seen[0]['run_id']}/cancel"))
        assert (result["status"], result["answer"]) == ("cancelled", "Rivers carry salt")
        assert held.ended.wait(WAIT_SECONDS) and replayed(other, result)

        held, seen = begin(other, llm)
        assert api.delete(f"/conversations/{seen[0]['conversation_id']}").is_success
        assert held.ended.wait(WAIT_SECONDS)

        document = other.upload("Italy-111.pdf", *KETTLE)
        held = Held("The warranty lasts")
        llm.will_say(plan_reply("internal_agent"), held)
        with other.asking("How long is the warranty in my italy document?") as events:
            until(events, "answer_delta")
            ok(api.delete(f"/api/documents/{document['id']}"))
            assert list(events)[-1]["result"]["status"] == "cancelled"
        assert held.ended.wait(WAIT_SECONDS)

        paused = pause(other, llm)
        llm.will_say(POSTED)
        with ThreadPoolExecutor(4) as pool:
            decisions = pool.map(lambda server: server.decide(paused, "approve"), [api, other] * 2)
            assert sorted(response.status_code for response in decisions) == [200, 409, 409, 409]
            assert post.letters == [LETTER]

            llm.will_say(PLAN, "Rivers carry salt.")
            keyed = {"json": {"query": QUESTION}, "headers": {"Idempotency-Key": "once"}}
            results = list(
                pool.map(lambda server: ok(server.post("/orchestrate", **keyed)), [api, other] * 2)
            )
            assert results == results[:1] * 4

        # A drain lets one run finish, and a second signal hands the next over.
        (finishing, first), (_, second) = begin(other, llm), begin(other, llm)
        process.terminate()
        assert any("Finishing the runs" in line for line in process.stderr)
        refused = other.post("/orchestrate", json={"query": QUESTION})
        assert problem(refused) == (503, "shutting_down") and refused.headers["Retry-After"]
        assert problem(other.get("/health/ready")) == (503, "not_ready")
        finishing.released.set()
        assert other.events(first[0]["run_id"])[-1]["result"]["status"] == "answered"
        llm.will_say("It comes from rocks.")
        process.terminate()
        assert process.wait(WAIT_SECONDS) == 0
    events = api.events(second[0]["run_id"])
    assert events[: len(second)] == second and "rocks" in streamed_answer(events)


def test_a_frozen_server_loses_its_run_and_can_do_nothing_more_for_it(
    on_postgres, post, api, llm, monkeypatch
):
    monkeypatch.setenv("FOOTNOTER_LEASE_SECONDS", "2")
    monkeypatch.setenv("FOOTNOTER_TOOL_POLICIES", '{"post.send_letter": "allow"}')
    asked, frozen = threading.Event(), threading.Event()

    def call_once_frozen(body):
        asked.set()
        frozen.wait(WAIT_SECONDS)
        return native_call("send_letter", **LETTER)

    llm.will_say(call_once_frozen, native_call("send_letter", **LETTER))
    with server_process() as (other, process), other.asking(REQUEST, domain="post") as events:
        seen = until(events, "step_started")
        assert asked.wait(WAIT_SECONDS)
        process.send_signal(signal.SIGSTOP)
        try:
            frozen.set()
            # The adopter must ask, while the frozen one wakes to a call that it may send unasked.
            adopted = api.events(seen[0]["run_id"])
        finally:
            process.send_signal(signal.SIGCONT)
        assert adopted[-1]["result"]["status"] == "needs_approval"
        assert seen + list(events) == adopted
    assert api.events(seen[0]["run_id"]) == adopted and post.calls == []
