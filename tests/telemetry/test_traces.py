import base64
import json
import logging
import re
import threading
from pathlib import Path

import pytest

from footnoter.core.events import RunFinished, RunStarted
from footnoter.core.results import Result
from footnoter.settings import load_settings
from footnoter.telemetry.service import Telemetry
from tests.support.app import Held, footnoter, ok, until
from tests.support.collector import collecting, outline
from tests.support.mcp_client import mcp_client, refused
from tests.support.model import plan_reply
from tests.support.providers import Reply, serve
from tests.support.tooling import native_call
from tests.support.web_services import web_service

RUN, MODEL, SEARCH = "invoke_workflow footnoter", "chat test-model", "retrieval documents"
INTERNAL, EXTERNAL = "invoke_agent internal_agent", "invoke_agent external_agent"
TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
QUESTION = "Which plug is fitted in my kettle document, and which plug does Australia use?"
FITTED, NEEDED = "The plug is Type L.", "Australia uses the Type I plug."
BOTH = plan_reply(
    ("internal_agent", "Which plug is fitted?"), ("external_agent", "Which plug does Australia use?")
)


@pytest.fixture
def collector(data_dir):
    with collecting() as receiver:
        Path(".env").write_text(f"OTEL_EXPORTER_OTLP_ENDPOINT={receiver.url}\nOTEL_BSP_SCHEDULE_DELAY=10\n")
        yield receiver


def test_parallel_steps_reach_a_collector_and_langfuse_after_the_client_has_gone(collector, open_app, llm):
    held, searched = Held("The plug", " is Type L."), threading.Event()

    def reply(body):
        instructions = body["messages"][0]["content"]
        if "web search results" in instructions:
            searched.set()
            return NEEDED
        return (
            BOTH
            if "response_format" in body
            else f"{FITTED} {NEEDED}"
            if "findings" in instructions
            else held
        )

    def ask_and_hang_up():
        searched.clear()
        with api.asking(QUESTION, parallel=True) as events:
            run_id = until(events, "evidence")[0]["run_id"]
        assert searched.wait(30)
        return run_id

    llm.otherwise = reply
    page = {"url": "https://a.example/plugs", "title": "Plugs", "content": NEEDED}
    with collecting() as langfuse, web_service({"/search": {"results": [page]}}) as web:
        api = open_app(
            FOOTNOTER_TOOL_SERVERS="websearch",
            SEARXNG_URL=web.url,
            LANGFUSE_HOST=langfuse.url,
            LANGFUSE_PUBLIC_KEY="pk-lf-1",
            LANGFUSE_SECRET_KEY="sk-lf-2",
            OTEL_EXPORTER_OTLP_HEADERS="x-team=the-collectors-key",
        )
        api.upload("kettle.pdf", FITTED, *(f"Page {n} is about boiling water. " * 60 for n in range(30)))
        cancelled = ask_and_hang_up()
        ok(api.post(f"/runs/{cancelled}/cancel"))
        spans = collector.trace_of(cancelled)
        assert {
            span.name: span.attributes["footnoter.status"] for span in spans if "invoke" in span.name
        } == (dict.fromkeys((RUN, INTERNAL, EXTERNAL), "cancelled"))
        assert not spans[-1].parent and not any(span.failure for span in spans)

        api.headers["traceparent"] = f"00-{TRACE}-{CALLER}-01"
        run_id = ask_and_hang_up()
        held.released.set()
        spans = langfuse.trace_of(run_id)
        assert [span.id for span in collector.trace_of(run_id)] == [span.id for span in spans]

    assert outline(spans) - {(RUN, SEARCH)} == {
        *((RUN, name) for name in (INTERNAL, EXTERNAL, MODEL)),
        *((INTERNAL, name) for name in (SEARCH, MODEL)),
        *((EXTERNAL, name) for name in ("execute_tool web_search", MODEL)),
    }
    named = {span.name: span for span in spans}
    root, call = named[RUN], named[MODEL].attributes
    assert named[EXTERNAL].began < named[INTERNAL].ended
    assert (root.trace, root.parent, root.service) == (TRACE, CALLER, "footnoter")
    assert root.attributes["langfuse.observation.input"] == QUESTION
    assert root.attributes["langfuse.observation.output"] == ok(api.get(f"/runs/{run_id}"))["answer"]
    assert {(span.scope, span.attributes["langfuse.trace.name"]) for span in langfuse.spans} == {
        ("footnoter",) * 2
    }
    assert call["gen_ai.usage.input_tokens"] > 0 and call["gen_ai.provider.name"] == "compatible"
    assert json.loads(call["gen_ai.input.messages"])[0]["role"] == "system"

    theirs, ours = langfuse.requests[0], collector.requests[0]
    assert (theirs.path, ours.path) == ("/api/public/otel/v1/traces", "/v1/traces")
    assert theirs.headers["authorization"] == "Basic " + base64.b64encode(b"pk-lf-1:sk-lf-2").decode()
    assert "x-team" not in theirs.headers and "x-team" in ours.headers and "authorization" not in ours.headers


def test_a_trace_without_content_outlasts_a_pause_and_a_restart(collector, post, open_app, llm):
    def pause():
        llm.will_say(native_call("quokka_tool"), native_call("send_letter", to="Quokka", text="Hello"))
        return api.ask("Send a letter to Quokka saying Hello", domain="post", strategy="react")

    api = open_app(FOOTNOTER_TRACE_CONTENT="false")
    paused, abandoned = pause(), pause()
    api = open_app()
    llm.will_say("The letter to Quokka was posted.")
    assert ok(api.decide(paused, "approve"))["status"] == "answered"
    spans = collector.trace_of(paused["run_id"])
    assert sorted((span.name, span.failure) for span in spans) == [
        *[(MODEL, None)] * 3,
        ("execute_tool send_letter", None),
        ("execute_tool unknown", "refused"),
        ("invoke_agent post_agent", None),
        (RUN, None),
    ]
    ok(api.post(f"/runs/{abandoned['run_id']}/cancel"))
    assert collector.trace_of(abandoned["run_id"])[-1].attributes["footnoter.status"] == "cancelled"

    api.upload("quokka.pdf", "A quokka eats leaves.")
    llm.otherwise = Reply({"error": {"message": "no quokka here"}}, 500)
    with api.asking("What does a quokka eat?", selected_documents=["quokka.pdf"]) as events:
        spans = collector.trace_of(until(events, "run_finished")[0]["run_id"])
    assert {span.failure for span in spans if span.name == MODEL} == {"provider_unavailable"}
    assert not any(b"quokka" in request.body.lower() for request in collector.requests)


async def test_runs_through_v1_and_mcp_are_traced_without_what_the_filter_removed(
    collector, open_app, llm, monkeypatch, caplog
):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    caplog.set_level(logging.INFO, "footnoter")
    api = open_app(FOOTNOTER_FILTER="house_rules:HouseRules")
    api.upload("desk.pdf", "The help desk is at quokka@example.com.")
    question = "Where is the help desk in desk.pdf, for card 4111 1111 1111 1111?"

    llm.otherwise = "The help desk is at quokka@example.com."
    messages = [{"role": "user", "content": question}]
    ok(api.post("/v1/chat/completions", json={"model": "footnoter", "messages": messages}))
    llm.otherwise = "The help desk is with Project Bluebird."
    async with mcp_client(api) as client:
        assert "confidential" in await refused(client, "ask", question=question)

    rewritten, blocked = (
        collector.trace_of(record.fields["run_id"])
        for record in caplog.records
        if record.name == "footnoter.trace" and record.fields["event"] == "run_started"
    )
    assert "(address removed)" in rewritten[-1].attributes["gen_ai.output.messages"]
    assert blocked[-1].attributes["error.type"] == "answer_blocked"
    assert (INTERNAL, MODEL) in outline(rewritten) & outline(blocked)
    sent = b"".join(request.body for request in collector.requests).decode(errors="replace")
    assert not re.findall("quokka|4111 1111|Bluebird", sent + caplog.text)


def test_a_command_sends_its_trace_before_it_exits(data_dir, llm, monkeypatch):
    with collecting() as langfuse:
        Path(".env").write_text(
            f"LANGFUSE_BASE_URL={langfuse.url}/\nLANGFUSE_PUBLIC_KEY=pk-lf-1\nLANGFUSE_SECRET_KEY=sk-lf-2\n"
            "OTEL_BSP_SCHEDULE_DELAY=600000\nOTEL_SERVICE_NAME=desk\n"
        )
        llm.will_say(native_call("write_file", path="a.txt", content="hi"), "It is written.")
        done = footnoter("run", "Write hi to a.txt", "--strategy", "react", "--json")
        spans = langfuse.trace_of(json.loads(done.stdout)["run_id"])
    assert "execute_tool write_file" in {span.name for span in spans} and spans[-1].service == "desk"


def run_through(telemetry, run_id, traceparent=None):
    known = {"run_id": run_id, "conversation_id": "c", "provider": "extractive", "model": None}
    watch = telemetry.watch(
        "ann", [RunStarted(query="Use sk-abcdefghijklmnopqrstuvwx", traceparent=traceparent, **known)]
    )
    watch.stored([RunFinished(result=Result(status="answered", **known))])


def test_the_sampler_and_the_callers_flag_decide_and_keys_stay_out(collector, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "parentbased_traceidratio")
    monkeypatch.setenv("OTEL_TRACES_SAMPLER_ARG", "0.5")
    telemetry = Telemetry(load_settings())
    for number in range(40):
        run_through(telemetry, str(number))
    run_through(telemetry, "unsampled", f"00-{TRACE}-{CALLER}-00")
    telemetry.close()
    assert 10 < len(collector.spans) < 30 and TRACE not in {span.trace for span in collector.spans}
    assert "Use ***" in collector.spans[0].attributes["gen_ai.input.messages"]


def test_a_collector_that_hangs_does_not_hold_up_closing(data_dir, monkeypatch):
    asked, released = threading.Event(), threading.Event()
    with serve(lambda _: (asked.set(), released.wait(60), Reply(b""))[-1]) as server:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.url)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "60")
        monkeypatch.setattr("footnoter.telemetry.exporting._FLUSH_SECONDS", 0.1)
        telemetry = Telemetry(load_settings())
        run_through(telemetry, "1")
        closing = threading.Thread(target=telemetry.close)
        closing.start()
        closing.join(20)
        assert asked.wait(20) and not closing.is_alive()
        released.set()
