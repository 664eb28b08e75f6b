import time

from tests.support.app import files_holding, ok, problem
from tests.support.model import plan_reply
from tests.support.tooling import native_call


def remembered(api, **params):
    return ok(api.get("/memory", params=params))["memories"]


def test_a_fact_is_used_after_a_restart_and_gone_once_deleted(open_app, llm, data_dir):
    api = open_app()
    told = api.ask("I fly from Lisbon. I'm vegetarian.")
    assert told["answer"].startswith("Noted") and not llm.calls

    api = open_app()
    api.upload("kettle.pdf", "The kettle ships from Milan.")
    asked = api.ask("Where do I fly from?")
    assert [(c["tool"], c["quote"]) for c in asked["citations"]] == [("memory", "I fly from Lisbon")]
    assert [claim["source"] for claim in asked["claims"]] == ["tool"]
    assert "Lisbon" not in api.get("/api/search", params={"q": "fly Lisbon"}).text.replace("fly Lisbon", "")

    search = native_call("search_flights", origin="Lisbon", destination="Rome", date="2031-05-03")
    llm.will_say(search, "Done.")
    trip = api.ask("Find flights to Rome on 3 May 2031", domain="travel", strategy="react")
    assert "I fly from Lisbon" in str(llm.calls[0]) and "vegetarian" not in str(llm.calls[0])
    assert "memory" in [citation["tool"] for citation in trip["citations"]]

    (fact,) = [m for m in remembered(api, kind="fact") if "Lisbon" in m["text"]]
    assert api.delete(f"/memory/{fact['id']}").status_code == 204
    assert problem(api.delete(f"/memory/{fact['id']}")) == (404, "unknown_memory")
    for earlier in (told, asked, trip):
        again = api.ask("Where do I fly from?", conversation_id=earlier["conversation_id"])
        assert again["status"] == "not_found" and "Lisbon" not in again["answer"]
    llm.will_say(plan_reply("external_agent"), "Lentil soup.")
    api.ask("Suggest a dinner", conversation_id=told["conversation_id"])
    assert "vegetarian" in str(llm.calls[-1]) and "Lisbon" not in str(llm.calls[-2:])

    for earlier in (told, asked, trip):
        api.delete(f"/conversations/{earlier['conversation_id']}")
    assert remembered(api) == []
    assert files_holding("vegetarian", data_dir) == files_holding("fly from lisbon", data_dir) == []


def test_older_turns_reach_the_model_as_a_summary_until_the_chat_is_cleared(open_app, llm):
    api = open_app(FOOTNOTER_RECENT_TURNS=1)
    assert ok(api.post("/clear"))["status"] == "success"
    llm.otherwise = lambda body: (
        plan_reply("external_agent") if body.get("response_format") else "Jane Austen."
    )

    def prompt_for(message):
        ok(api.post("/chat", json={"message": message}))
        return llm.calls[-1]["messages"][-1]["content"]

    prompt_for("Who wrote Emma?")
    ok(api.post("/chat", json={"message": "My name is Ana"}))
    for _ in range(20):
        if "Asked: Who wrote Emma? Answered: Jane Austen." in prompt_for("Who wrote Persuasion?"):
            break
        time.sleep(0.5)
    else:
        raise AssertionError("no summary was made")

    first = ok(api.get("/memory", params={"limit": 1}))
    assert remembered(api, cursor=first["next_cursor"]) == remembered(api)[1:]
    assert problem(api.get("/memory", params={"cursor": "x"})) == (400, "invalid_cursor")
    assert problem(api.post("/clear", json={"conversation_id": "x"})) == (404, "unknown_conversation")

    ok(api.post("/clear"))
    assert prompt_for("Who wrote Ulysses?") == "Who wrote Ulysses?" and "Emma" not in str(llm.calls[-2:])
    past = api.ask("What did I ask you about Emma last week?", provider="extractive")
    assert [(c["tool"], c["quote"]) for c in past["citations"]] == [("memory", "Who wrote Emma?")]
    assert "Ana" in api.ask("What's my name?", provider="extractive")["answer"]
    ok(api.post("/clear", json={"memory": True}))
    assert remembered(api) == []


def test_long_term_memory_can_be_switched_off(open_app):
    api = open_app(FOOTNOTER_MEMORY="false")
    assert "Noted" not in api.ask("I fly from Lisbon", provider="extractive")["answer"]
    assert remembered(api) == []


def test_a_document_answers_what_the_person_never_said(open_app):
    api = open_app(FOOTNOTER_PROVIDER="extractive")
    api.upload(
        "record.pdf", "Staff record. Date of birth: 4 March 1985. Home address: 12 Harbour Road, Leeds."
    )
    assert "4 March 1985" in api.ask("What is my date of birth?")["answer"]
    assert "Harbour Road" in api.ask("What is my home address?")["answer"]
    assert api.ask("Where do I fly from?")["status"] == "not_found"
