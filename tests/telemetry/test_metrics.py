import asyncio
import threading

from prometheus_client.parser import text_string_to_metric_families

from footnoter.core.events import ToolReturned
from footnoter.telemetry.metrics import Metrics, Reading
from footnoter.telemetry.readiness import Readiness
from tests.support.accounts import new_user
from tests.support.app import ok, problem
from tests.support.tooling import native_call


def figures(text):
    return {
        " ".join([sample.name.removeprefix("footnoter_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_metrics_count_the_work_for_those_who_may_see_them(open_app, llm, data_dir):
    api = open_app(FOOTNOTER_AUTH="accounts", FOOTNOTER_METRICS_TOKEN="for-prometheus")
    ann, token = new_user(api, "ann"), {"Authorization": "Bearer for-prometheus"}
    llm.will_say(native_call("write_file", path="quokka.txt", content="hi"), "It is written.")
    result = ann.ask("Write hi to quokka.txt", domain="workspace", strategy="react")
    ann.get("/runs/quokka"), ann.request("QUOKKA", "/quokka"), ann.post("/mcp", json={})

    assert problem(ann.get("/metrics")) == (403, "not_granted")
    refusals = [api.get("/metrics", headers={"Authorization": "Bearer x"}), api.get("/tools", headers=token)]
    assert {problem(response) for response in refusals} == {(401, "not_signed_in")}
    text = api.get("/metrics", headers=token).raise_for_status().text
    found = figures(text)
    assert "quokka" not in text.lower() and found["memory_bytes main"] > 1e7
    expected = {
        "http_requests_total GET /runs/{id} 404": 1,
        "http_requests_total other unrouted 404": 1,
        "http_request_duration_seconds_count POST /orchestrate": 1,
        "http_request_duration_seconds_count POST /mcp": 1,
        "runs_total answered": 1,
        "runs_under_way": 0,
        "model_calls_total ok compatible": 2,
        "model_tokens_total input compatible": result["usage"]["input_tokens"],
        "tool_calls_total ok workspace": 1,
        "provider_calls_waiting compatible": 0,
        "jobs_running upkeep": 0,
        "jobs_total failed": 0,
    }
    assert {name: found.get(name) for name in expected} == expected

    ids = [api.get("/tools", headers={"X-Request-ID": id}).headers["x-request-id"] for id in ("a-1", "a b")]
    assert ids[0] == "a-1" and len(ids[1]) == 16
    assert ok(api.get("/health/ready")) == {"status": "ok"}
    data_dir.rename(data_dir.with_name("moved"))
    unready, alive = api.get("/health/ready"), api.get("/health/live")
    data_dir.with_name("moved").rename(data_dir)
    assert problem(unready) == (503, "not_ready") and str(data_dir) not in unready.text and ok(alive)


async def test_a_users_script_is_not_named_and_a_reading_may_fail():
    metrics = Metrics()
    metrics.add(Reading("broken", "It raises.", "queue", lambda: 1 / 0))
    call = {"arguments": {}, "result": "", "is_error": True, "milliseconds": 1, "wiring": "sandbox"}
    metrics.count_event(ToolReturned(name="quokka", server="quokka", **call))
    text = (await metrics.exposition()).decode()
    assert figures(text)["tool_calls_total error custom"] == 1 and "quokka" not in text


async def test_a_check_that_hangs_is_a_fault_and_is_not_repeated():
    released, attempts, draining = threading.Event(), [], []

    def hang():
        attempts.append(1)
        released.wait(30)

    readiness = Readiness({"database": hang}, lambda: bool(draining), patience=0.05)
    assert await asyncio.gather(readiness.faults(), readiness.faults()) == [["database"]] * 2
    assert await readiness.faults() == ["database"] and len(attempts) <= 1
    released.set()
    async with asyncio.timeout(30):
        while await readiness.faults():
            pass
    draining.append(True)
    assert await readiness.faults() == ["draining"]
