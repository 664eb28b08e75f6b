"""Each use loads the MCP SDK afresh, so one script covers many things."""

import json

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.core.sandbox import Execution
from footnoter.tools.sandbox.limits import Limits
from footnoter.tools.sandbox.scripts import call_script, list_script
from tests.support.sandbox import need_sandbox

OLD = """
import os, requests
from mcp.server import FastMCP as Same
from mcp.server.fastmcp import Context, FastMCP, Image
from mcp.server.fastmcp.exceptions import ToolError
from mcp.server.fastmcp.prompts import base
from mcp.shared.exceptions import McpError
from mcp.types import ErrorData

print("starting")
mcp = FastMCP("old", "Greets.", host="127.0.0.1", port=9, dependencies=["requests"], stateless_http=True)
mcp.settings.port = 10

@mcp.tool()
async def greet(name: str, ctx: Context) -> list:
    print("{not json"), os.write(1, b"raw")
    await ctx.info("greeting")
    await mcp.get_context().report_progress(1, 2)
    return [f"Hello {name}", Image(data=b"1", format="png")]

@mcp.tool()
def fetch(url: str) -> str:
    return requests.get(url).text

@mcp.tool()
def hoard() -> int:
    return len(bytearray(300 * 2**20))

@mcp.tool()
def refuse() -> str:
    raise McpError(ErrorData(code=-32602, message="Give a city."))

mcp.run(transport="streamable-http")
"""
CURRENT = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("current")

@server.tool()
def divide(a: int, b: int) -> dict[str, float]:
    return {"quotient": a / b}
"""
LOW_LEVEL = """
import asyncio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

async def call(context, params):
    return types.CallToolResult(content=[types.TextContent(type="text", text=params.arguments["text"].upper())])

async def main():
    server = Server("low", on_call_tool=call)
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())

if __name__ == "__main__":
    asyncio.run(main())
"""
OLD_LOW_LEVEL = """
from mcp.server import Server
from mcp.types import TextContent, Tool
server = Server("low")
server.list_resources()(None), server.get_prompt()(None)
@server.list_tools()
async def tools():
    return [Tool(name="shout", inputSchema={"type": "object"})]

@server.call_tool()
async def call(name, arguments):
    if arguments: return [TextContent(type="text", text="HI")], {"loud": True}
    raise ValueError("too quiet")
"""


async def test_a_script_for_the_old_sdk_works_despite_its_prints_and_transport(dead_url):
    output = await call_script(need_sandbox(), OLD, "greet", {"name": "Zoë"})
    assert (output.text, output.is_error) == ("Hello Zoë\n[image: image/png]", False)
    refusal = await call_script(need_sandbox(), OLD, "refuse", {})
    assert (refusal.text, refusal.is_error) == ("Give a city.", True)
    assert "memory limit of 256 MB" in (await call_script(need_sandbox(), OLD, "hoard", {})).text
    assert "no network" in (await call_script(need_sandbox(), OLD, "fetch", {"url": dead_url})).text


async def test_a_script_for_the_current_sdk_needs_no_run_call_and_its_exceptions_are_shown():
    assert (await call_script(need_sandbox(), CURRENT, "divide", {"a": 1, "b": 2})).data == {"quotient": 0.5}
    failed = await call_script(need_sandbox(), CURRENT, "divide", {"a": 1, "b": 0})
    assert failed.is_error and "ZeroDivisionError: division by zero (line 7)" in failed.text


async def test_low_level_servers_work():
    assert (await call_script(need_sandbox(), LOW_LEVEL, "shout", {"text": "hi"})).text == "HI"
    failed = await call_script(need_sandbox(), OLD_LOW_LEVEL, "shout", {})
    assert failed.is_error and "ValueError: too quiet (line 13)" in failed.text
    both = await call_script(need_sandbox(), OLD_LOW_LEVEL, "shout", {"text": "hi"})
    assert (both.text, both.data) == ("HI", {"loud": True})


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("import os\nimport numpy", r"No module named 'numpy' \(line 2\). The sandbox offers"),
        ("import os\nos.abort()", r"crashed \(SIGABRT\). It was at line 2"),
    ],
)
async def test_a_broken_script_says_where(script, said):
    with pytest.raises(FootnoterError, match=said):
        await list_script(need_sandbox(), script)


async def test_a_script_that_is_stopped_says_where():
    script = "import signal, time\nsignal.raise_signal(signal.SIGXCPU)\ntime.sleep(20)"
    with pytest.raises(FootnoterError, match=r"CPU time limit of 10 s. It was at line 2"):
        await list_script(need_sandbox(), script)


class Replying:
    limits = Limits()

    def __init__(self, output):
        self.output = output

    async def run(self, job):
        return Execution(self.output, "", 0)


@pytest.mark.parametrize(
    "reply",
    ["[" * 5000, '{"result": {"content": [1]}}', '{"result": {"structuredContent": NaN}}', '{"error": "\\ud800"}'],
    ids=["nested", "shape", "nan", "surrogate"],
)  # fmt: skip
async def test_a_malformed_reply_is_an_error_output(reply):
    output = await call_script(Replying(reply), "", "tool", {})
    assert output.is_error and "could not be read" in output.text


async def test_a_reply_is_cut_and_holds_no_nul():
    reply = json.dumps({"result": {"content": [{"type": "text", "text": "\0" + "x" * 60_000}]}})
    text = (await call_script(Replying(reply), "", "tool", {})).text
    assert "\0" not in text and len(text) < 51_000
