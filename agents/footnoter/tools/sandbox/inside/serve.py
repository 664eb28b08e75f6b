"""Loads a user's MCP script, asks its server one thing as a client would, and writes the reply as JSON."""

import asyncio
import errno
import faulthandler
import json
import logging
import os
import signal
import socket
import sys
import traceback
import warnings
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import mcp.server
import mcp.shared.exceptions
from mcp import Client, MCPError, types
from mcp.server import MCPServer, Server, mcpserver
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError

SCRIPT = "script.py"
# Version 1's decorators for what Footnoter never asks a script.
_UNUSED_HANDLERS = (
    *(
        "list_resources",
        "list_resource_templates",
        "read_resource",
        "subscribe_resource",
        "unsubscribe_resource",
    ),
    *("list_prompts", "get_prompt", "completion", "set_logging_level", "progress_notification"),
)
launch: Any = sys.modules["launch"]
request = json.load(sys.stdin)
replies = os.fdopen(os.dup(1), "w")
servers: list[Server[Any]] = []


def reply(**fields: object) -> NoReturn:
    replies.write(json.dumps(fields))
    replies.flush()
    # Threads that the script left running must not hold up the answer.
    os._exit(0)


def explain(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    # The SDK wraps what the script raised.
    error = next((link for link in chain if line_of(link)), error)
    launch.exit_if_limit(error)
    text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"[:2_000]
    if line := line_of(error):
        text += f" (line {line})"
    numbers = {link.errno for link in chain if isinstance(link, OSError)}
    if isinstance(error, ImportError):
        text += ". The sandbox offers the standard library, mcp and requests."
    elif numbers & {errno.ENETUNREACH, errno.ECONNREFUSED, socket.EAI_AGAIN, socket.EAI_NONAME}:
        text += ". The sandbox has no network."
    elif errno.EROFS in numbers:
        text += ". Only /tmp can be written to."
    return text


def line_of(error: BaseException) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == SCRIPT:
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in reversed(list(frames)) if frame.f_code.co_filename == SCRIPT), None)


async def answer(server: Any, *_: object, **__: object) -> NoReturn:
    """Stands in for every way of running a server, so the script's choice of transport does not matter."""
    try:
        async with Client(server, raise_exceptions=True, validate_tool_results=False) as client:
            if "tool" in request:
                reply(result=as_json(await client.call_tool(request["tool"], request["arguments"])))
            page = await client.list_tools()
            tools = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
            about = server.instructions or server.description or ""
            reply(tools=[as_json(tool) for tool in tools], about=about)
    except BaseException as error:
        reply(error=explain(error))


def as_json(model: Any) -> Any:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def newest_server() -> Server[Any]:
    if not (offering := [server for server in servers if server.get_request_handler("tools/list")]):
        reply(tools=[], about="")
    return offering[-1]


def take_over_servers() -> None:
    create, call_tool = Server.__init__, MCPServer.call_tool

    def create_and_note(self: Server[Any], *arguments: Any, **options: Any) -> None:
        create(self, *arguments, **options)
        servers.append(self)

    async def call_and_explain(self: MCPServer, name: str, arguments: Any, context: Any = None) -> Any:
        FastMCP.context = context
        try:
            return await call_tool(self, name, arguments, context)
        except MCPError as error:
            raise ToolError(error.message) from None
        except UnexpectedToolError as error:
            # The SDK keeps a crash's text from the client, but this client is the script's author.
            raise ToolError(f"{name} failed: {explain(error.__cause__ or error)}") from None

    replace(Server, __init__=create_and_note, run=answer, list_tools=lists_tools, call_tool=calls_tools)
    replace(Server, **dict.fromkeys(_UNUSED_HANDLERS, lambda _: lambda function: function))
    replace(
        MCPServer,
        call_tool=call_and_explain,
        run=lambda self, *_, **__: asyncio.run(answer(self)),
        **dict.fromkeys(["run_stdio_async", "run_sse_async", "run_streamable_http_async"], answer),
    )
    if uvicorn := sys.modules.get("uvicorn"):
        replace(uvicorn.Server, serve=lambda *_, **__: answer(newest_server()))


def replace(owner: object, **attributes: object) -> None:
    for name, value in attributes.items():
        setattr(owner, name, value)


class FastMCP(MCPServer):
    """Version 1 of the SDK's server, whose options for HTTP mean nothing here."""

    context: Any = None

    def __init__(self, name: str | None = None, instructions: str | None = None, **options: Any) -> None:
        kept = {key: options[key] for key in ("description", "lifespan", "tools") if key in options}
        super().__init__(name, instructions=instructions, **kept)
        settings = {"host": "127.0.0.1", "port": 8000} | options | dict(self.settings)
        replace(self, settings=SimpleNamespace(**settings))

    def get_context(self) -> Any:
        return FastMCP.context

    def tool(self, name: Any = None, *arguments: Any, **options: Any) -> Any:
        return super().tool()(name) if callable(name) else super().tool(name, *arguments, **options)


def lists_tools(server: Server[Any]) -> Callable[[Any], Any]:
    """Version 1's `@server.list_tools()`."""

    def register(function: Any) -> Any:
        async def handle(_: Any, __: Any) -> types.ListToolsResult:
            return types.ListToolsResult(tools=await function())

        server.add_request_handler("tools/list", types.PaginatedRequestParams, handle)
        return function

    return register


def calls_tools(server: Server[Any], **_: object) -> Callable[[Any], Any]:
    """Version 1's `@server.call_tool()`."""

    def register(function: Any) -> Any:
        async def handle(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
            result = await function(call.name, call.arguments or {})
            if isinstance(result, types.CallToolResult):
                return result
            if isinstance(result, dict):
                return types.CallToolResult(content=[], structured_content=result)
            if isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict):
                return types.CallToolResult(content=list(result[0]), structured_content=result[1])
            return types.CallToolResult(content=list(result))

        server.add_request_handler("tools/call", types.CallToolRequestParams, handle)
        return function

    return register


class McpError(MCPError):
    """Version 1's, which takes its fields as one object."""

    def __init__(self, error: types.ErrorData) -> None:
        super().__init__(error.code, error.message, error.data)


def offer_old_names() -> None:
    for home in (mcp, mcp.shared.exceptions):
        replace(home, McpError=McpError)
    replace(mcpserver.server, FastMCP=FastMCP)
    old = ModuleType("mcp.server.fastmcp")
    public = {name: value for name, value in vars(mcpserver).items() if not name.startswith("_")}
    replace(old, **public, FastMCP=FastMCP, ToolError=ToolError, __path__=[])
    replace(mcp.server, FastMCP=FastMCP, fastmcp=old)
    for alias in (old.__name__, "fastmcp"):
        sys.modules[alias] = old
        for name, module in list(sys.modules.items()):
            if name.startswith(f"{mcpserver.__name__}."):
                sys.modules[name.replace(mcpserver.__name__, alias)] = module


def main() -> None:
    # What the script prints goes with its errors, clear of the reply.
    os.dup2(2, 1)
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore")
    # After a crash, or shortly before a hang is ended, these say which line it was on.
    faulthandler.enable()
    faulthandler.register(signal.SIGXCPU, chain=True)
    faulthandler.dump_traceback_later(request["seconds"])
    take_over_servers()
    offer_old_names()
    try:
        launch.run_as_main(request["script"], SCRIPT)
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            reply(error=explain(error))
    asyncio.run(answer(newest_server()))


main()
