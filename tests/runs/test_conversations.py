from tests.support.app import WAIT_SECONDS, Held, files_holding, ok, problem, until
from tests.support.library import COOKER, KETTLE
from tests.support.model import plan_reply


def test_a_follow_up_works_after_a_restart(api, open_app):
    api.upload("Italy-111.pdf", *KETTLE)
    api.upload("japan-111.pdf", *COOKER)
    first = api.ask("What is the voltage in the japan document?", provider="extractive")
    api = open_app()
    second = api.ask("and its power?", provider="extractive", conversation_id=first["conversation_id"])
    assert "650 W" in second["answer"] and "2200 W" not in second["answer"]
    turns = ok(api.get(f"/conversations/{first['conversation_id']}"))["turns"]
    assert [turn["result"] for turn in turns] == [first, second] and turns[1]["query"] == "and its power?"


def test_conversations_are_listed_by_last_use_and_renamed(api):
    ids = [api.ask("hello", provider="extractive")["conversation_id"] for _ in range(3)]
    api.ask("thanks", provider="extractive", conversation_id=ids[0])
    first = ok(api.get("/conversations?limit=2"))
    rest = ok(api.get("/conversations", params={"limit": 2, "cursor": first["next_cursor"]}))
    assert [each["id"] for each in first["conversations"] + rest["conversations"]] == [ids[0], ids[2], ids[1]]
    assert rest["next_cursor"] is None
    assert problem(api.get("/conversations?cursor=nonsense")) == (400, "invalid_cursor")

    path, title = f"/conversations/{ids[1]}", "Città'; -- <b>"
    assert ok(api.patch(path, json={"title": title}))["title"] == title
    for unfit in (" ", "x" * 201):
        assert problem(api.patch(path, json={"title": unfit})) == (422, "invalid_request")


def test_deleting_a_conversation_stops_and_erases_its_runs(api, llm, data_dir):
    held = Held("Zanzibarite is")
    llm.will_say(plan_reply("external_agent"), held)
    with api.asking("What is zanzibarite?") as events:
        started = until(events, "answer_delta")[0]
    path = f"/conversations/{started['conversation_id']}"
    assert files_holding("anzibarite", data_dir)
    assert api.delete(path).is_success and held.ended.wait(WAIT_SECONDS)
    assert not files_holding("anzibarite", data_dir)
    assert problem(api.get(f"/runs/{started['run_id']}")) == (404, "unknown_run")
    for response in (api.get(path), api.delete(path), api.patch(path, json={"title": "x"})):
        assert problem(response) == (404, "unknown_conversation")
