import json

import pytest

from tests.support.app import WAIT_SECONDS, Held, files_holding, ok, problem, streamed_answer, until
from tests.support.library import KETTLE
from tests.support.model import plan_reply
from tests.support.providers import Reply

MARKER = "quokkamark"
SECRET = f"The vault password is {MARKER} until Friday."
QUESTION = "What is the vault password?"
PLAN = plan_reply("internal_agent")


def test_a_delete_removes_quotes_from_runs_and_keeps_the_rest(api, llm, data_dir):
    vault = api.upload("vault.pdf", SECRET)
    api.upload("Italy-111.pdf", *KETTLE)
    ticked = {"selected_documents": ["vault.pdf", "Italy-111.pdf"]}
    llm.will_say(PLAN, f"{SECRET} The warranty lasts 24 months.")
    runs = [api.ask(QUESTION, **ticked), api.ask(QUESTION, provider="extractive")]
    assert all(MARKER in run["answer"] for run in runs) and files_holding(MARKER, data_dir)

    ok(api.delete(f"/api/documents/{vault['id']}"))
    assert not files_holding(MARKER, data_dir)
    result = ok(api.get(f"/runs/{runs[0]['run_id']}"))
    assert [citation["quote"] for citation in result["citations"]] == ["", "The warranty lasts 24 months."]
    assert all(result["answer"][c["start"] : c["end"]] == c["text"] for c in result["claims"])
    assert streamed_answer(api.events(result["run_id"])) == result["answer"]

    again = api.ask(
        "and when does it expire?", provider="extractive", conversation_id=result["conversation_id"]
    )
    assert vault["id"] not in str(again)
    assert problem(api.post("/orchestrate", json={"query": QUESTION, **ticked}))[1] == "unknown_document"


@pytest.mark.parametrize(
    "reply",
    [f'The file says: "{SECRET}"', f"1. {SECRET}"],
    ids=["framed", "listed"],
)
def test_a_marker_is_gone_however_the_answer_quoted_it(api, llm, data_dir, reply):
    api.upload("vault.pdf", SECRET)
    llm.will_say(PLAN, reply)
    assert api.ask(QUESTION)["citations"]
    ok(api.delete("/api/documents/vault.pdf"))
    assert not files_holding(MARKER, data_dir)


def test_a_delete_stops_a_run_that_is_quoting_the_file(api, llm, data_dir):
    api.upload("vault.pdf", SECRET)
    llm.will_say(PLAN, Held(f"{SECRET} And"))
    with api.asking(QUESTION) as events:
        until(events, "answer_delta")
        ok(api.delete("/api/documents/vault.pdf"))
        assert list(events)[-1]["result"]["status"] == "cancelled"
    assert not files_holding(MARKER, data_dir)


def test_a_file_deleted_during_planning_is_not_read(api, llm, data_dir):
    api.upload("vault.pdf", SECRET)
    planning = Held(rest=PLAN)
    llm.will_say(planning)
    with api.asking(QUESTION) as events:
        assert planning.reached.wait(WAIT_SECONDS)
        ok(api.delete("/api/documents/vault.pdf"))
        planning.released.set()
        assert list(events)[-1]["result"]["status"] in ("not_found", "cancelled")
    assert not files_holding(MARKER, data_dir)


def test_a_tool_agents_thoughts_lose_their_quotations_too(api, llm, data_dir):
    api.upload("vault.pdf", SECRET)
    thinking = json.dumps(
        {"thought": SECRET, "action": {"tool": "finish", "arguments": {"answer": "No sum."}}}
    )
    no_native_calls = Reply({"error": {"message": "this model does not support tools"}}, 400)
    llm.will_say(
        plan_reply("internal_agent", "workspace_agent"), SECRET, no_native_calls, thinking, "No sum."
    )
    run = api.ask(QUESTION, strategy="react")
    assert SECRET in [event["text"] for event in api.events(run["run_id"]) if event["type"] == "thought"]
    ok(api.delete("/api/documents/vault.pdf"))
    assert not files_holding(MARKER, data_dir)
