import json
from pathlib import Path

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.settings import load_settings
from footnoter.standard_servers import STANDARD, switched_on
from tests.support.app import footnoter, ok, problem
from tests.support.model import plan_reply
from tests.support.tooling import native_call
from tests.support.web_services import web_service

PAGE = {"url": "https://a.example/otters", "title": "Otters", "content": "Sea otters eat urchins."}


@pytest.fixture
def searxng(data_dir, monkeypatch):
    with web_service({"/search": {"results": [PAGE]}}) as service:
        monkeypatch.setenv("SEARXNG_URL", service.url)
        monkeypatch.setenv("FOOTNOTER_TOOL_SERVERS", "websearch, GitHub")
        yield service


def test_only_what_stays_on_this_machine_is_on_by_default(data_dir, monkeypatch):
    assert switched_on(load_settings()) == {"math", "translate"}
    monkeypatch.setenv("FOOTNOTER_TOOL_SERVERS", "all")
    assert switched_on(load_settings()) == {standard.name for standard in STANDARD}
    monkeypatch.setenv("FOOTNOTER_TOOL_SERVERS", "wether")
    with pytest.raises(FootnoterError, match=r"'wether'.*weather"):
        switched_on(load_settings())


def test_each_state_is_explained_and_a_server_that_is_on_is_used(searxng, api, llm):
    agents = {agent["name"] for agent in ok(api.get("/agents"))["agents"]}
    assert "websearch_agent" in agents and "weather_agent" not in agents
    health = ok(api.get("/health"))
    servers = {server["name"]: (server["state"], server["detail"]) for server in health["tool_servers"]}
    assert servers["websearch"] == ("ready", "")
    assert servers["weather"][0] == "off" and servers["github"][0] == "unavailable"
    for fields, refusal, fix in [
        ({"domain": "Weather"}, (400, "tool_server_off"), "FOOTNOTER_TOOL_SERVERS"),
        ({"tools": ["get_weather"]}, (400, "tool_server_off"), "FOOTNOTER_TOOL_SERVERS"),
        ({"domain": "github"}, (503, "tool_server_unavailable"), "GITHUB_TOKEN"),
        ({"tools": ["github_tool"]}, (503, "tool_server_unavailable"), "GITHUB_TOKEN"),
    ]:
        response = api.post("/orchestrate", json={"query": "Do it for Oslo", **fields})
        assert problem(response) == refusal and fix in response.text

    llm.will_say(plan_reply("external_agent"), "Sea otters eat urchins [1].")
    [citation] = api.ask("What do sea otters eat?")["citations"]
    assert (citation["tool"], citation["url"]) == ("web_search", PAGE["url"])
    assert ok(api.get("/health"))["status"] == "ok"


def test_over_mcp_they_run_in_processes_of_their_own_with_the_task_s_model(searxng, llm):
    llm.will_say(
        native_call("web_search", query="otters"),
        native_call("translate", text=PAGE["content"], language="German"),
        "Seeotter fressen Seeigel.",
        lambda body: native_call("write_file", path="out.md", content=body["messages"][-1]["content"]),
        "Done.",
    )
    task = "Search the web for otters, translate it into German and save that to out.md"
    done = footnoter("run", task, "--mcp", "--json", "--model", "other-model")
    assert [call["wiring"] for call in json.loads(done.stdout)["tool_calls"]] == ["stdio"] * 3, done.stderr
    assert "Seeotter" in Path("out.md").read_text() and {call["model"] for call in llm.calls} == {
        "other-model"
    }
