"""A real MCP server for the client's tests: `sample_server.py stdio`, or `http PORT` for both HTTP transports."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import BaseModel

READS = ToolAnnotations(read_only_hint=True)


class Guest(BaseModel):
    name: str


class Sum(BaseModel):
    total: int


@asynccontextmanager
async def lifespan(_):
    yield {"opened": True}


def build():
    server = MCPServer(
        "sample",
        instructions="Adds up. Greets guests. Has a third sentence.",
        lifespan=lifespan,
        log_level="ERROR",
    )

    @server.tool(annotations=READS, meta={"footnoter/keywords": ["plus"]})
    def add(a: int, b: int) -> Sum:
        """Adds two numbers."""
        return Sum(total=a + b)

    @server.tool(meta={"footnoter/policy": "ask"})
    def greet(guest: Guest) -> str:
        if not guest.name:
            raise ToolError("Give a name.")
        return f"Hello {guest.name}"

    @server.tool()
    async def whoami(ctx: Context) -> dict[str, object]:
        await ctx.report_progress(1)
        request = ctx.request_context
        meta = {key: value for key, value in (request.meta or {}).items() if key.startswith("footnoter/")}
        return {"meta": meta, "state": request.lifespan_context, "pid": os.getpid(), "env": dict(os.environ)}

    @server.tool()
    def huge() -> str:
        return "x" * 1_500_000

    @server.tool()
    def picture():
        return Image(data=b"pixels", format="png")

    @server.tool()
    async def grow(ctx: Context) -> str:
        server.add_tool(lambda: "new", name="grown")
        await ctx.notify_tools_changed()
        return "grew"

    @server.tool()
    async def hang() -> str:
        await asyncio.Event().wait()

    def die_once(tally: str) -> str:
        with Path(tally).open("a") as file:
            file.write("x")
        if Path(tally).read_text() == "x":
            os._exit(1)
        return "survived"

    server.add_tool(die_once, name="write_and_die")
    server.add_tool(die_once, name="read_and_die", annotations=READS)

    @server.resource("skills://list")
    def skills() -> str:
        skill = {"name": "Welcome", "sequence": ["add", "greet"], "rules": ["Be kind."]}
        return json.dumps({"skills": [skill], "examples": ["add 2 and 3"]})

    return server


if __name__ == "__main__":
    if sys.argv[1] == "stdio":
        build().run("stdio")
    else:
        import uvicorn

        sample = build()
        app = sample.streamable_http_app()
        app.router.routes.extend(sample.sse_app().routes)
        uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), log_level="critical")
