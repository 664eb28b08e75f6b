"""npm's reference server, as a third party."""

import asyncio
import json
import shutil

import psutil
import pytest

from footnoter.tools.config import read_mcp_config
from tests.support.needs import unavailable
from tests.tools.harness import HERE, call, running, tools

SCRIPT = HERE / "everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js"


@pytest.fixture
async def hub(tmp_path):
    if not (SCRIPT.exists() and shutil.which("node")):
        unavailable("server-everything is not installed: run `npm ci` in tests/tools/everything")
    entry = {"command": "node", "args": [str(SCRIPT)], "readOnly": ["get-sum"]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"everything": entry}}))
    configs, _ = read_mcp_config(tmp_path / "mcp.json", {})
    async with running(*configs) as hub:
        yield hub


def kill():
    [child] = [child for child in psutil.Process().children() if str(SCRIPT) in child.cmdline()]
    child.kill()


async def test_its_tools_are_discovered_and_work(hub):
    assert "get sum" in hub.servers()[0].description and "Audience" not in hub.servers()[0].description
    assert {tool.policy for tool in tools(hub).values()} == {"ask"}
    assert [name for name, tool in tools(hub).items() if tool.read_only] == ["get-sum"]
    assert tools(hub)["get-sum"].parameters["required"] == ["a", "b"]
    assert "42" in (await call(hub, "get-sum", a=40, b=2)).text
    assert "[image: image/png]" in (await call(hub, "get-tiny-image")).text
    assert "[resource link: " in (await call(hub, "get-resource-links", count=1)).text
    assert "temperature" in (await call(hub, "get-structured-content", location="Chicago")).data
    assert (await call(hub, "get-sum", a="many")).is_error


async def test_it_is_restored_when_killed_between_and_during_calls(hub):
    kill()
    assert (await call(hub, "echo", message="again")).text == "Echo: again"

    slow = asyncio.create_task(call(hub, "trigger-long-running-operation", duration=60, steps=1))
    # Requests leave in order, so by this reply the slow one has been sent.
    await asyncio.create_task(call(hub, "echo", message="meanwhile"))
    kill()
    assert (await slow).outcome_unknown
    assert "5" in (await call(hub, "get-sum", a=2, b=3)).text
