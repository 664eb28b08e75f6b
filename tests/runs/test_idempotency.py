from concurrent.futures import ThreadPoolExecutor

from footnoter.store import idempotency
from tests.support.app import events_in, ok, problem


def test_a_key_starts_one_run_and_counts_once(open_app, monkeypatch):
    api = open_app(FOOTNOTER_PROVIDER="extractive", FOOTNOTER_RUNS_PER_MINUTE=3)

    def send(key, path="/orchestrate", **body):
        return api.post(path, json=body or {"query": "Hello"}, headers={"Idempotency-Key": key})

    with ThreadPoolExecutor(6) as pool:
        first, *repeats = pool.map(lambda _: ok(send("a")), range(6))
        assert repeats == [first] * 5
        turns = [("user", "Hi"), ("assistant", "Hello"), ("user", "Thanks")]
        messages = [{"role": role, "content": content} for role, content in turns]
        assert (
            len(set(pool.map(lambda _: ok(send("b", "/chat", messages=messages))["run_id"], range(6)))) == 1
        )
    assert len(ok(api.get("/conversations"))["conversations"]) == 2

    api = open_app()
    assert list(events_in(send("a", "/orchestrate/stream")))[-1]["result"] == first
    assert problem(send("a", query="Goodbye")) == (422, "idempotency_key_reused")
    assert problem(send("k" * 256)) == problem(send("")) == (422, "invalid_request")
    assert problem(send("c", query="Hello", conversation_id="none")) == (404, "unknown_conversation")

    monkeypatch.setattr(idempotency, "LIFETIME_HOURS", 0)
    assert ok(send("a"))["run_id"] != first["run_id"]
    assert problem(send("c")) == (429, "rate_limited")


def test_repeats_that_arrive_together_take_one_place_in_the_queue(open_app, llm):
    api = open_app(FOOTNOTER_COMPATIBLE_CONCURRENCY=1, FOOTNOTER_QUEUE_SIZE=1)
    llm.will_say("Hello")

    def send(_):
        return ok(api.post("/orchestrate", json={"query": "hello"}, headers={"Idempotency-Key": "a"}))

    with ThreadPoolExecutor(12) as pool:
        assert len({result["run_id"] for result in pool.map(send, range(12))}) == 1
