from contextlib import closing

from footnoter.settings import load_settings
from footnoter.store import runs as store
from footnoter.wiring import open_database
from tests.support.app import WAIT_SECONDS, Held, ok, problem, server_process, streamed_answer, until
from tests.support.library import KETTLE
from tests.support.model import plan_reply

QUESTION = "Why is the sea salty?"
PLAN = plan_reply("external_agent")


def test_a_run_outlives_its_client_which_can_reattach_and_replay(api, llm, open_app):
    held = Held("Rivers carry salt", " to the sea.")
    llm.will_say(PLAN, held)
    with api.asking(QUESTION) as events:
        seen = until(events, "answer_delta")
    run_id = seen[0]["run_id"]
    so_far = ok(api.get(f"/runs/{run_id}"))
    assert (so_far["status"], so_far["answer"]) == ("running", "Rivers carry salt")

    held.released.set()
    whole = seen + api.events(run_id, after=seen[-1]["seq"])
    assert streamed_answer(whole) == whole[-1]["result"]["answer"] and "to the sea" in streamed_answer(whole)
    api = open_app()
    assert api.events(run_id) == whole
    assert api.events(run_id, after=3) == whole[3:] and api.events(run_id, after=10_000) == []
    assert problem(api.get(f"/runs/{run_id}/events", headers={"Last-Event-ID": "x"}))[1] == "invalid_request"


def test_cancelling_stops_generation_and_ends_the_stream_once(api, llm):
    held = Held("Rivers carry salt")
    llm.will_say(PLAN, held)
    with api.asking(QUESTION) as events:
        run_id = until(events, "answer_delta")[0]["run_id"]
        result = ok(api.post(f"/runs/{run_id}/cancel"))
        endings = [event["result"] for event in events if event["type"] == "run_finished"]
    assert endings == [result] and (result["status"], result["answer"]) == ("cancelled", "Rivers carry salt")
    assert held.ended.wait(WAIT_SECONDS)
    assert ok(api.post(f"/runs/{run_id}/cancel")) == result


def test_a_killed_server_resumes_the_run_from_its_log(llm, open_app):
    both = plan_reply(("internal_agent", "How long is the warranty?"), ("external_agent", "What is usual?"))
    llm.will_say(both, "The warranty lasts 24 months.", "A year is usual.", Held("It is longer than"))
    with server_process() as (doomed, process):
        doomed.upload("Italy-111.pdf", *KETTLE)
        with doomed.asking("Is the warranty in my italy document typical?") as events:
            seen = until(events, "answer_delta")
            process.kill()

    llm.will_say("The warranty lasts 24 months. A year is usual.")
    events = open_app().events(seen[0]["run_id"])
    types, result = [event["type"] for event in events], events[-1]["result"]
    assert events[: len(seen)] == seen and [e["seq"] for e in events] == list(range(1, len(events) + 1))
    assert [types.count(t) for t in ("plan", "step_started", "answer_reset", "run_finished")] == [1, 2, 1, 1]
    assert streamed_answer(events) == result["answer"] and result["citations"][0]["page"] == 3


def test_a_run_is_given_up_after_four_crashes_and_a_clean_stop_is_none(api, llm, open_app):
    attempts = [Held("Rivers") for _ in range(3)]
    llm.will_say(PLAN, *attempts)
    with api.asking(QUESTION) as events:
        run_id = until(events, "answer_delta")[0]["run_id"]

    def change(**values):
        with closing(open_database(load_settings())) as database, database.writing() as db:
            store.update_run(db, run_id, **values)

    change(restarts=2, holder="a dead process")
    for attempt in attempts[1:]:
        api = open_app()
        assert attempt.reached.wait(WAIT_SECONDS)
    change(holder="a dead process")
    result = open_app().events(run_id)[-1]["result"]
    assert (result["status"], result["error"]["code"]) == ("failed", "interrupted")


def test_an_unknown_run_is_not_found(api):
    for response in (api.get("/runs/x"), api.get("/runs/x/events"), api.post("/runs/x/cancel")):
        assert problem(response) == (404, "unknown_run")
