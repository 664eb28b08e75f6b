import threading

from tests.support.app import Held, ok, until
from tests.support.model import plan_reply
from tests.support.web_services import web_service

QUESTION = "Which plug is fitted in my kettle document, and which plug does Australia use?"
BOTH = plan_reply(
    ("internal_agent", "Which plug is fitted?"), ("external_agent", "Which plug does Australia use?")
)
FITTED, NEEDED = "The plug is Type L.", "Australia uses the Type I plug."
PAGE = {"url": "https://a.example/plugs", "title": "Plugs", "content": NEEDED}


def test_a_search_runs_beside_the_reading_through_a_cancel_a_restart_and_an_approval(open_app, llm):
    held, searched = Held("The plug", " is Type L."), threading.Event()

    def reply(body):
        instructions = body["messages"][0]["content"]
        if "response_format" in body:
            return BOTH
        if "web search results" in instructions:
            searched.set()
            return NEEDED
        return f"{FITTED} {NEEDED}" if "findings" in instructions else held

    def begin():
        searched.clear()
        with api.asking(QUESTION, parallel=True) as events:
            run_id = until(events, "evidence")[0]["run_id"]
        assert searched.wait(30), "the second step waited for the first"
        return run_id

    def check(result):
        assert [step["agent"] for step in result["steps"]] == ["internal_agent", "external_agent"]
        assert [c["document"] or c["url"] for c in result["citations"]] == ["kettle.pdf", PAGE["url"]]
        bounds = [e for e in api.events(result["run_id"]) if e["type"].startswith("step_")]
        assert [event["position"] for event in bounds] == [1, 1, 2, 2]
        return [event["at"] for event in bounds]

    llm.otherwise = reply
    with web_service({"/search": {"results": [PAGE]}}) as web:
        api = open_app(FOOTNOTER_TOOL_SERVERS="websearch", SEARXNG_URL=web.url)
        api.upload("kettle.pdf", FITTED)
        cancelled = ok(api.post(f"/runs/{begin()}/cancel"))
        assert (cancelled["status"], cancelled["steps"]) == ("cancelled", [])
        assert [call["name"] for call in cancelled["tool_calls"]] == ["web_search"]

        run_id = begin()
        held.released.set()
        _, first_ended, second_began, _ = check(api.events(run_id)[-1]["result"])
        assert second_began < first_ended

        held.released.clear()
        run_id = begin()
        api = open_app(FOOTNOTER_TOOL_POLICIES='{"websearch": "ask"}')
        held.released.set()
        paused = api.events(run_id)[-1]["result"]
        assert (paused["status"], len(paused["steps"])) == ("needs_approval", 1)
        check(ok(api.decide(paused, "approve")))
