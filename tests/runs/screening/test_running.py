"""The example filter, on every way in."""

import json

import pytest
from typer.testing import CliRunner

from footnoter.cli.main import app
from footnoter.core.errors import FootnoterError
from tests.support.app import files_holding, ok, problem, streamed_answer
from tests.support.mcp_client import called, mcp_client, refused
from tests.support.model import plan_reply
from tests.support.providers import Reply
from tests.support.tooling import native_call

BLOCKED = "My name is Quokka. What is Project Bluebird?"
ADDRESS = "marmot@firm.example"
CARD = "4111 1111 1111 1111"


@pytest.fixture
def house_rules(data_dir, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "examples")
    monkeypatch.setenv("FOOTNOTER_FILTER", "house_rules:HouseRules")


def chat(*texts):
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return {"messages": messages}


async def test_a_blocked_question_reaches_no_model_memory_or_log(house_rules, api, llm, data_dir, caplog):
    caplog.set_level("INFO", "footnoter")
    for path, body in [
        *((path, {"query": BLOCKED}) for path in ("/orchestrate", "/orchestrate/stream", "/plan")),
        *((path, {"message": BLOCKED}) for path in ("/chat", "/chat/stream")),
        ("/chat", chat("Hi", "Hello", BLOCKED)),
        ("/v1/chat/completions", chat(BLOCKED)),
        ("/v1/chat/completions", chat("Hi", "Hello", BLOCKED) | {"stream": True}),
    ]:
        response = api.post(path, json=body)
        assert problem(response)[1] == "question_blocked" and "legal team" in response.text, path
    async with mcp_client(api) as client:
        assert "legal team" in await refused(client, "ask", question=BLOCKED)
    assert llm.calls == [] and ok(api.get("/conversations"))["conversations"] == []

    llm.otherwise = "Hello."
    for path in ("/chat", "/v1/chat/completions"):
        history = chat(
            BLOCKED, "No.", "Hi", BLOCKED, f"I pay with {CARD}", "Fine.", f"Is {CARD} a long number?"
        )
        ok(api.post(path, json=history))
    prompts = json.dumps(llm.calls)
    assert "(card number)" in prompts and CARD not in prompts and "Quokka" not in prompts + caplog.text
    assert files_holding("quokka", data_dir) == files_holding(CARD, data_dir) == []


def test_a_task_in_the_terminal_is_filtered_too(house_rules, llm, tmp_path):
    with pytest.raises(FootnoterError, match="legal team"):
        CliRunner().invoke(app, ["run", BLOCKED], catch_exceptions=False)
    (tmp_path / "notes.txt").write_text(f"Write to {ADDRESS} today.")
    llm.will_say(native_call("read_file", path="notes.txt"), f"Write to {ADDRESS} today.")
    options = ["--strategy", "react", "--trace", "--log", "log.jsonl"]
    done = CliRunner().invoke(app, ["run", "Read notes.txt", *options], catch_exceptions=False)
    assert "(address removed)" in done.stdout
    assert "marmot" not in done.output + (tmp_path / "log.jsonl").read_text()


def test_nothing_unfiltered_is_sent_or_kept_even_after_a_pause(house_rules, post, api, llm):
    facts = f"Claims go to {ADDRESS} within 30 days. The warranty lasts 24 months."
    api.upload("terms.pdf", facts, "The warranty terms come from Project Bluebird.")
    llm.will_say(plan_reply("internal_agent"), facts)
    with api.asking("In terms.pdf, where do claims go and how long is the warranty?") as stream:
        events = list(stream)
    result = events[-1]["result"]
    assert streamed_answer(events) == result["answer"] and "filter changed" in result["warnings"][-1]
    expected = ["Claims go to (address removed) within 30 days.", "The warranty lasts 24 months."]
    assert [result["answer"][claim["start"] : claim["end"]] for claim in result["claims"]] == expected
    assert [c["text"] for c in result["claims"]] == [c["quote"] for c in result["citations"]] == expected

    llm.will_say(plan_reply("internal_agent"), "The warranty terms come from Project Bluebird.")
    blocked = api.post("/orchestrate", json={"query": "In terms.pdf, where do the warranty terms come from?"})
    assert problem(blocked) == (422, "answer_blocked")

    llm.will_say(native_call("send_letter", to="Bob", text="Hello"))
    paused = api.ask("Send a letter to Bob saying Hello", domain="post")
    post.answer = lambda *_: f"Posted, with a copy to {ADDRESS}."
    llm.will_say(f"Posted, with a copy to {ADDRESS}.")
    resumed = ok(api.decide(paused, "approve"))
    assert "(address removed)" in resumed["answer"] and len(post.letters) == 1

    seen = [events, resumed, ok(api.get("/memory"))]
    for run in (result, blocked.json(), paused):
        seen += [api.events(run["run_id"]), ok(api.get(f"/conversations/{run['conversation_id']}"))]
    assert "marmot" not in json.dumps(seen) and "Bluebird" not in json.dumps(seen)


async def test_every_way_out_gives_the_filtered_answer(house_rules, open_app):
    api, question = open_app(FOOTNOTER_PROVIDER="extractive"), "Where do claims go?"
    api.upload("terms.pdf", f"Claims go to {ADDRESS} within 30 days.")
    given = [api.post(p, json=chat(question)).text for p in ("/chat", "/chat/stream", "/v1/chat/completions")]
    given.append(api.post("/v1/chat/completions", json=chat(question) | {"stream": True}).text)
    async with mcp_client(api) as client:
        given.append(json.dumps(await called(client, "ask", question=question)))

    api.upload("kettle.pdf", f"The rated voltage is 230 V, as {ADDRESS} confirms.")
    api.upload("rules.pdf", f"The rated voltage must be 230 V, as {ADDRESS} demands.")
    run = api.ask("Does kettle.pdf meet the requirements of rules.pdf?")["run_id"]
    given += [
        api.get(f"/runs/{run}{part}").text for part in ("", "/events", "/comparison.csv", "/comparison.md")
    ]
    assert [text for text in given if "marmot" in text or "address removed" not in text] == []


async def test_a_filter_that_breaks_lets_nothing_out(house_rules, open_app, monkeypatch):
    monkeypatch.setattr("house_rules.EMAIL_ADDRESS", None)
    api, question = open_app(FOOTNOTER_PROVIDER="extractive"), "Where do claims go?"
    api.upload("terms.pdf", f"Claims go to {ADDRESS} within 30 days.")
    failed = api.post("/orchestrate", json={"query": question})
    assert problem(failed) == (503, "filter_failed")
    given = [
        api.get(f"/runs/{failed.json()['run_id']}/events").text,
        api.get(f"/conversations/{failed.json()['conversation_id']}").text,
        api.post("/chat", json=chat(question)).text,
        api.post("/v1/chat/completions", json=chat(question) | {"stream": True}).text,
    ]
    async with mcp_client(api) as client:
        given.append(await refused(client, "ask", question=question))
    assert [text for text in given if "marmot" in text or "filter_failed" not in text] == []


def test_a_providers_complaint_about_the_plan_is_filtered(house_rules, api, llm):
    llm.will_say(Reply({"error": {"message": f"Ask {ADDRESS}"}}, 400), "A unit.")
    with api.asking("What is a volt?") as stream:
        sent = json.dumps(list(stream))
    assert "Ask (address removed)" in sent and "marmot" not in sent
