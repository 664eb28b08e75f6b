from tests.support.app import events_in, ok, problem, streamed_answer
from tests.support.model import plan_reply
from tests.support.providers import Reply
from tests.support.tooling import native_call


def said(role, content):
    return {"role": role, "content": content}


def test_a_message_is_answered_with_tools_whole_or_as_events(api, llm):
    body = {"message": "what is 17 * 23?", "tools": ["calculator"]}
    script = [
        plan_reply("workspace_agent"),
        native_call("calculator", expression="17 * 23"),
        "17 * 23 = 391.",
    ]
    llm.will_say(*script, *script)
    result = ok(api.post("/chat", json=body))
    assert (result["status"], result["run_status"]) == ("success", "answered")
    assert "391" in result["response"] and result["tool_calls"][0]["server"] == "workspace"

    events = list(events_in(api.post("/chat/stream", json=body)))
    assert {"tool_call", "tool_result"} <= {event["type"] for event in events}
    assert streamed_answer(events) == result["response"]
    assert events[-1]["result"]["conversation_id"] == result["conversation_id"]


def test_a_clients_own_history_is_used_and_a_named_session_is_kept(api, llm):
    earlier = [
        said("system", "Be brief."),
        said("user", "Who wrote Emma?"),
        said("assistant", "Jane Austen."),
    ]
    llm.will_say(plan_reply("external_agent"), "In 1817.")
    body = {"messages": [*earlier, said("user", "When did she die?")], "session_name": "books"}
    first = ok(api.post("/chat", json=body))
    assert "Jane Austen." in str(llm.calls[-1]["messages"])

    thanks = {"messages": [*earlier, said("user", "thanks")], "provider": "extractive"}
    ids = [
        ok(api.post("/chat", json=thanks | {"session_name": n}))["conversation_id"] for n in ("books", "b")
    ]
    assert ids[0] == first["conversation_id"] != ids[1]
    turns = ok(api.get(f"/conversations/{ids[0]}"))["turns"]
    assert [turn["query"] for turn in turns] == ["Who wrote Emma?", "When did she die?", "thanks"]


def test_a_pause_and_a_failure_each_have_a_response(post, api, llm):
    llm.will_say(native_call("send_letter", to="Bob", text="Hello"))
    paused = ok(api.post("/chat", json={"message": "Send a letter to Bob", "domain": "post"}))
    assert (paused["status"], paused["run_status"]) == ("success", "needs_approval")
    assert "send_letter" in paused["response"]

    llm.otherwise = lambda _: Reply({"error": {"message": "overloaded"}}, 503)
    failed = ok(api.post("/chat", json={"messages": [said("user", "Why is the sea salty?")]}))
    assert (failed["status"], failed["response"]) == ("error", failed["error"]["detail"])


def test_an_unfit_chat_is_refused(api):
    for route in ("/chat", "/chat/stream"):
        for body in [
            {},
            {"message": " "},
            {"messages": []},
            {"message": "hi", "messages": [said("user", "hi")]},
            {"messages": [said("assistant", "hi")]},
            {"messages": [said("user", "\x00")]},
            {"message": "hi", "strategy": "guess"},
            {"message": "hi", "max_steps": 0},
        ]:
            assert problem(api.post(route, json=body)) == (422, "invalid_request"), body
        assert problem(api.post(route, json={"message": "hi", "domain": "x"})) == (400, "unknown_domain")
        assert problem(api.post(route, json={"message": "hi", "tools": ["x"]})) == (400, "unknown_tool")
        history = [said("user", "Hi"), said("assistant", "Hello"), said("user", "Thanks")]
        assert problem(api.post(route, json={"messages": history, "tools": ["x"]})) == (400, "unknown_tool")
    assert len(ok(api.get("/conversations"))["conversations"]) == 1
