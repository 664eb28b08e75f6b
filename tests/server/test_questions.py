from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.app import WAIT_SECONDS, ok, problem, streamed_answer
from tests.support.library import COOKER, KETTLE
from tests.support.model import plan_reply
from tests.support.providers import Reply

COMPARISON = "can you tell me from my italy-111 document how it compares with typical kettles in australia"


def test_an_upload_is_answered_with_a_placed_citation(api, llm):
    document = api.upload("Italy-111.pdf", *KETTLE)
    api.upload("japan-111.pdf", *COOKER)
    llm.will_say(plan_reply("internal_agent"), "The warranty lasts 24 months [1].")
    result = api.ask("how long is the warranty in my italy document?")

    assert (result["status"], result["provider"], result["model"]) == ("answered", "compatible", "test-model")
    assert result["usage"]["llm_calls"] == 2 and result["usage"]["input_tokens"] > 0
    (citation,) = result["citations"]
    assert (citation["document_id"], citation["page"]) == (document["id"], 3)
    page = ok(api.get(f"/api/documents/{document['id']}/pages/3"))["text"]
    assert page[citation["start"] :].startswith(citation["quote"]) and "24 months" in citation["quote"]
    ((left, top, right, bottom),) = citation["boxes"]
    assert 0 < left < right < 1 and 0 < top < bottom < 1
    assert ok(api.get(f"/runs/{result['run_id']}")) == result


def test_a_comparison_streams_both_agents_and_labels_each_claim(api, llm):
    api.upload("Italy-111.pdf", *KETTLE)
    llm.will_say(
        plan_reply(("internal_agent", "Which plug is fitted?"), ("external_agent", "Australian plugs?")),
        "The plug is Type L [1].",
        "Australia uses Type I plugs.",
        "The plug is Type L [1]. Australia uses Type I plugs.",
    )
    with api.asking(COMPARISON) as stream:
        events = list(stream)
    result, types = events[-1]["result"], [event["type"] for event in events]

    assert [claim["source"] for claim in result["claims"]] == ["document", "model"]
    assert streamed_answer(events) == result["answer"]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert {event["run_id"] for event in events} == {result["run_id"]}
    assert types[0] == "run_started" and types.count("run_finished") == 1
    assert types.count("model_call") == result["usage"]["llm_calls"] == 4
    assert [t for t in types if t.startswith("step_")] == ["step_started", "step_finished"] * 2


def test_planning_runs_and_stores_nothing(api, llm):
    document = api.upload("Italy-111.pdf", *KETTLE)
    llm.will_say(plan_reply("internal_agent"))
    plan = ok(api.post("/plan", json={"query": "tell me more about the italy document i have"}))
    assert [item["id"] for item in plan["documents"]] == [document["id"]] and plan["source"] == "llm"
    assert ok(api.get("/conversations"))["conversations"] == []


def test_overrides_hold_for_all_of_a_runs_calls_and_no_others(api, llm):
    overrides = [{}, {"model": "other-model"}, {"temperature": 0.7}, {"model": "third", "temperature": 0.1}]
    together = Barrier(len(overrides), timeout=WAIT_SECONDS)

    def reply(body):
        together.wait()
        return plan_reply("external_agent") if "response_format" in body else "It is salty."

    llm.otherwise = reply
    with ThreadPoolExecutor(len(overrides) + 1) as pool:
        asked = [pool.submit(api.ask, f"Describe sea-{n}", **each) for n, each in enumerate(overrides)]
        extractive = pool.submit(api.ask, "Describe the ocean", provider="extractive").result()
    assert (extractive["provider"], extractive["usage"]["llm_calls"]) == ("extractive", 0)
    for n, override in enumerate(overrides):
        model = override.get("model", "test-model")
        calls = [body for body in llm.calls if f"sea-{n}" in str(body["messages"])]
        assert [body["model"] for body in calls] == [model, model] and asked[n].result()["model"] == model
        assert {body.get("temperature") for body in calls} & {0.7, 0.1} == {override.get("temperature")} - {
            None
        }


def test_requests_that_name_something_unknown_are_refused_before_any_run(api):
    for text in ("One.", "Two."):
        api.upload("twin.pdf", text)
    for route in ("/orchestrate", "/orchestrate/stream", "/plan"):
        for fields, expected in [
            ({"provider": "nonesuch"}, (400, "unknown_provider")),
            ({"provider": "openai"}, (400, "provider_not_configured")),
            ({"provider": "local", "model": "nonesuch"}, (400, "unknown_model")),
            ({"selected_documents": ["absent.pdf"]}, (404, "unknown_document")),
            ({"selected_documents": ["twin.pdf"]}, (409, "ambiguous_document")),
            ({"conversation_id": "absent"}, (404, "unknown_conversation")),
        ]:
            assert problem(api.post(route, json={"query": "Why?", **fields})) == expected
    assert ok(api.get("/conversations"))["conversations"] == []


def test_a_run_whose_model_is_down_is_an_error_and_is_kept(api, llm):
    llm.otherwise = lambda _: Reply({"error": {"message": "overloaded"}}, 503)
    response = api.post("/orchestrate", json={"query": "Why is the sea salty?"})
    assert problem(response) == (503, "provider_unavailable")
    stored = ok(api.get(f"/runs/{response.json()['run_id']}"))
    assert (stored["status"], stored["error"]["code"]) == ("failed", "provider_unavailable")


def test_auto_quotes_sentences_when_no_model_can_be_had(open_app):
    api = open_app(FOOTNOTER_PROVIDER="auto")
    api.upload("Italy-111.pdf", *KETTLE)
    result = api.ask("How long does the warranty last?")
    assert (result["provider"], result["usage"]["llm_calls"]) == ("extractive", 0)
    assert "24 months" in result["citations"][0]["quote"] and result["warnings"]
