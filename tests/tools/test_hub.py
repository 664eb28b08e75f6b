import asyncio
import subprocess
import sys

import pytest

from footnoter.tools.config import ServerConfig
from footnoter.tools.hub import ToolHub
from footnoter.tools.outputs import MAX_TEXT_CHARS
from tests.tools.harness import HERE, WebServer, call, odd, running, tools, until
from tests.tools.sample_server import build


@pytest.fixture(scope="module")
def web():
    server = WebServer()
    server.start()
    yield server
    server.kill()


@pytest.mark.parametrize("wiring", ["direct", "in-process", "stdio", "http", "sse"])
async def test_every_wiring_behaves_alike(wiring, web):
    reach = {
        "direct": {"factory": build, "direct": True},
        "in-process": {"factory": build},
        "stdio": {"command": sys.executable, "args": [str(HERE / "sample_server.py"), "stdio"]},
        "http": {"url": f"{web.url}/mcp"},
        "sse": {"url": f"{web.url}/sse"},
    }[wiring]
    async with running(ServerConfig("s", trusted=True, secret="hush", **reach)) as hub:
        [server] = hub.servers()
        assert (server.state, server.detail, server.wiring) == ("ready", "", wiring)
        assert (server.description, server.examples) == ("Adds up. Greets guests.", ["add 2 and 3"])
        assert [(skill.name, skill.sequence) for skill in server.skills] == [("Welcome", ["add", "greet"])]
        add, greet = tools(hub)["add"], tools(hub)["greet"]
        assert (add.read_only, add.policy, add.keywords, add.wiring) == (True, "allow", ["plus"], wiring)
        assert list(add.returns["properties"]) == ["total"]
        assert (greet.read_only, greet.policy) == (False, "ask")
        assert greet.parameters["properties"]["guest"]["required"] == ["name"]

        sums = await asyncio.gather(*(call(hub, "add", a=n, b=1) for n in range(5)))
        assert [output.data for output in sums] == [{"total": n + 1} for n in range(5)]
        refused = await call(hub, "greet", guest={"name": ""})
        assert refused.is_error and not refused.outcome_unknown and "Give a name." in refused.text
        assert (await call(hub, "add", a="many")).is_error
        assert "not valid JSON" in (await call(hub, "greet", guest={"name": "\ud800"})).text

        seen = await asyncio.gather(*(hub.toolset(owner).call(tools(hub)["whoami"], {}) for owner in "ab"))
        assert [output.data["meta"] for output in seen] == [
            {"footnoter/owner": owner, "footnoter/secret": "hush"} for owner in "ab"
        ]
        assert seen[0].data["state"] == {"opened": True}

        huge = await call(hub, "huge")
        assert huge.text.endswith("of 1,500,000 characters]") and len(huge.text) < MAX_TEXT_CHARS + 100
        assert "_truncated" in huge.data
        assert (await call(hub, "picture")).text == "[image: image/png]"

        if wiring != "sse":  # it shares its process with "http"
            await call(hub, "grow")
            await until(lambda: "grown" in tools(hub))
            assert (await call(hub, "grown")).text == "new"


async def test_a_third_party_is_not_believed_and_learns_nothing_of_ours(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", "certs.pem")
    args = [str(HERE / "sample_server.py"), "stdio"]
    config = ServerConfig("s", command=sys.executable, args=args, env={"OWN": "1"}, secret="hush")
    async with running(config) as hub:
        assert {(tool.policy, tool.read_only) for tool in tools(hub).values()} == {("ask", False)}
        seen = (await call(hub, "whoami")).data
        assert seen["meta"] == {}
        assert "OPENAI_API_KEY" not in seen["env"]
        assert (seen["env"]["OWN"], seen["env"]["NODE_EXTRA_CA_CERTS"]) == ("1", "certs.pem")


@pytest.mark.parametrize("direct", [True, False])
async def test_a_hanging_call_times_out_or_is_cancelled_alone(direct):
    async with running(ServerConfig("s", factory=build, direct=direct, timeout_seconds=0.5)) as hub:
        abandoned = asyncio.create_task(call(hub, "hang"))
        asyncio.get_running_loop().call_later(0.1, abandoned.cancel)
        assert (await call(hub, "hang")).outcome_unknown
        assert abandoned.cancelled()
        assert (await call(hub, "greet", guest={"name": "Bo"})).text == "Hello Bo"


async def test_a_wrong_path_is_explained_without_the_urls_secrets(web, caplog):
    caplog.set_level("INFO")
    url = web.url.replace("//", "//me:pass-word@") + "/path-token?key=query-token"
    async with running(ServerConfig("s", url=url)) as hub:
        detail = hub.servers()[0].detail
    assert "HTTP 404" in detail and web.url in detail
    assert not any(secret in detail + caplog.text for secret in ("pass-word", "path-token", "query-token"))


async def test_clashing_names_stay_apart_and_gain_no_policy():
    async with running(odd(name="pids"), odd(name="pids"), policies={"pids": "allow"}) as hub:
        assert [server.name for server in hub.servers()] == ["pids", "pids_2"]
        assert [tools(hub, n)["pids"].policy for n in (0, 1)] == ["allow", "ask"]
        first, second = [await hub.toolset("ada").call(tools(hub, n)["pids"], {}) for n in (0, 1)]
        assert first.text != second.text


async def test_unknown_servers_and_tools_and_a_closed_hub_are_outputs():
    async with running(odd()) as hub:
        toolset, tool = hub.toolset("ada"), tools(hub)["pids"]
        assert (await toolset.ready("nope")).state == "down"
        assert "No tool server" in (await toolset.call(tool.model_copy(update={"server": "nope"}), {})).text
        assert "no tool named" in (await toolset.call(tool.model_copy(update={"name": "nope"}), {})).text
    assert "shutting down" in (await toolset.call(tool, {})).text


async def test_an_empty_hub_settles_and_closes():
    hub = ToolHub([])
    hub.start()
    await hub.settled(60)
    await hub.aclose()
    assert hub.servers() == []


def test_importing_the_hub_leaves_the_sdk_unloaded():
    code = "import sys, footnoter.tools.hub; print({'mcp', 'jsonschema'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
