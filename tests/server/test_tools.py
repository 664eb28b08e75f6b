from tests.support.app import ok, problem
from tests.support.model import plan_reply
from tests.support.tooling import FLIGHT, native_call


def states(api):
    return {server["name"]: server["state"] for server in ok(api.get("/health"))["tool_servers"]}


def test_tools_and_skills_are_listed_as_discovered(post, api):
    tools = {(tool["server"], tool["name"]): tool for tool in ok(api.get("/tools"))["tools"]}
    assert (
        tools["workspace", "calculator"]["policy"] == "allow"
        and tools["post", "calculator"]["policy"] == "ask"
    )
    assert tools["travel", "book_hotel"]["parameters"]["required"] == ["hotel_name", "nights"]
    assert [tool["server"] for tool in ok(api.get("/tools?domain=Party"))["tools"]] == ["party"] * 7
    skills = {skill["name"]: skill["sequence"] for skill in ok(api.get("/skills?domain=travel"))["skills"]}
    assert len(skills) == 3 and skills["Quick flight"][:2] == ["search_flights", "book_flight"]
    assert problem(api.get("/skills?domain=nonesuch")) == (400, "unknown_domain")
    assert states(api).items() >= dict.fromkeys(["travel", "party", "workspace", "post"], "ready").items()
    assert "post_agent" in [agent["name"] for agent in ok(api.get("/agents"))["agents"]]


def test_a_dead_server_costs_only_its_own_tools_and_says_how_to_fix_it(open_app, llm, dead_url):
    api = open_app(TRAVEL_MCP_URL=dead_url)
    listed = ok(api.get("/tools"))
    assert {tool["server"] for tool in listed["tools"]} == {"party", "workspace", "math", "translate"}
    assert "footnoter tool-server travel" in listed["warnings"][0]
    assert ok(api.get("/health"))["status"] == "degraded" and states(api)["travel"] == "down"

    llm.will_say(plan_reply("travel_agent"))
    response = api.post("/orchestrate", json={"query": "Book a flight from Oslo to Rome"})
    assert problem(response) == (503, "tool_server_unavailable") and "TRAVEL_MCP_URL" in response.text
    llm.will_say(native_call("calculator", expression="2 + 2"), "2 + 2 = 4.")
    assert api.ask("what is 2 + 2?", domain="workspace")["status"] == "answered"


def test_a_bad_server_file_costs_only_its_own_servers(open_app, tmp_path):
    (tmp_path / "mcp.json").write_text("{")
    listed = ok(open_app(FOOTNOTER_MCP_CONFIG=tmp_path / "mcp.json").get("/agents"))
    assert "mcp.json" in listed["problems"][0] and "travel_agent" in str(listed["agents"])


def test_an_itinerary_can_be_downloaded(api, llm):
    def book_the_first_flight(body):
        return native_call(
            "book_flight", flight_id=body["messages"][-1]["content"].split("- ")[1].split(",")[0]
        )

    search, itinerary = native_call("search_flights", **FLIGHT), native_call("generate_travel_itinerary")
    llm.will_say(search, book_the_first_flight, itinerary, "Done.")
    result = api.ask("Book a flight and make my itinerary", domain="travel", strategy="react")
    response = api.get(f"/runs/{result['run_id']}/attachments/itinerary.ics")
    assert response.headers["content-type"].startswith("text/calendar")
    assert response.headers["content-disposition"].startswith("attachment")
    assert response.text.startswith("BEGIN:VCALENDAR\r\n") and "20310810" in response.text
    assert problem(api.get(f"/runs/{result['run_id']}/attachments/other.ics")) == (404, "unknown_attachment")
