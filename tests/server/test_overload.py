from tests.support.app import Held, ok, problem, until


def test_runs_wait_and_say_so_and_one_too_many_is_refused_unstored(open_app, llm):
    api = open_app(FOOTNOTER_COMPATIBLE_CONCURRENCY=1, FOOTNOTER_QUEUE_SIZE=1, FOOTNOTER_QUEUE_SECONDS=60)
    held = Held("Hello", " there")
    llm.will_say(held, "Hello again")
    with api.asking("hello") as first:
        until(first, "answer_delta")
        with api.asking("What is a volt?") as second:
            waiting = until(second, "progress")[-1]
        assert waiting["message"] == "Waiting for test-model, which is busy"

        stored = ok(api.get("/conversations"))
        for path in ("/orchestrate", "/orchestrate/stream", "/plan"):
            refused = api.post(path, json={"query": "hello"})
            assert problem(refused) == (503, "overloaded") and int(refused.headers["Retry-After"]) >= 1
        assert problem(api.post("/chat", json={"message": "hello"})) == (503, "overloaded")
        assert ok(api.get("/conversations")) == stored
        assert api.ask("hello", provider="extractive")["status"] == "answered"

        assert ok(api.post(f"/runs/{waiting['run_id']}/cancel"))["status"] == "cancelled"
        with api.asking("hello") as third:
            until(third, "progress")
            held.released.set()
            assert list(third)[-1]["result"]["answer"] == "Hello again"


def test_a_run_that_waits_too_long_fails_without_planning_by_keywords(open_app, llm):
    api = open_app(FOOTNOTER_COMPATIBLE_CONCURRENCY=1, FOOTNOTER_QUEUE_SECONDS=0.05)
    llm.will_say(held := Held("Hello"))
    with api.asking("hello") as first:
        until(first, "answer_delta")
        late = api.post("/orchestrate", json={"query": "What is a volt?"})
        held.released.set()
    assert problem(late) == (503, "overloaded")
    run = ok(api.get(f"/runs/{late.json()['run_id']}"))
    assert (run["status"], run["plan"]) == ("failed", None)
