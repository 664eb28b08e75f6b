"""What every bundled server shares: owners, keywords, skills, and errors that say how to fix the call."""

import json
import re
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any, TypeVar

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import CallToolResult, InputRequiredResult, TextContent, ToolAnnotations
from pydantic import ValidationError

from footnoter.core.errors import FootnoterError
from footnoter.core.run_model import RunModel, lending
from footnoter.core.schema import Schema
from footnoter.mcp_servers.callers import Callers

KEYWORDS_KEY = "footnoter/keywords"
EXAMPLES_KEY = "footnoter/examples"
NOTICE_KEY = "footnoter/notice"
_MAX_FAULTS = 5

Function = TypeVar("Function", bound=Callable[..., Any])


class BundledServer(MCPServer):
    """Serves `examples.json` and `skills/*.json` from the package that has the server's name."""

    def __init__(self, name: str, instructions: str, callers: Callers) -> None:
        # With a log level, the SDK would configure logging for the whole process.
        super().__init__(name, instructions=instructions, log_level=None)
        self._callers = callers
        # For a server in a process of its own, where no run lends a model.
        self.own_model: Callable[[], Awaitable[RunModel | None]] | None = None
        self._model_users: set[str] = set()
        package = files("footnoter.mcp_servers") / name
        self._examples: dict[str, list[str]] = json.loads((package / "examples.json").read_bytes())

        @self.resource("skills://list", mime_type="application/json")
        def skills() -> str:
            """Tool sequences for common requests, and examples of what to ask this server."""
            folder = package / "skills"
            found = sorted(folder.iterdir(), key=lambda file: file.name) if folder.is_dir() else []
            listing = {
                "skills": [json.loads(file.read_bytes()) for file in found if file.name.endswith(".json")],
                "examples": [phrases[0] for phrases in self._examples.values()],
            }
            return json.dumps(listing)

    def offer(
        self,
        keywords: str,
        *,
        read_only: bool = False,
        destructive: bool = False,
        open_world: bool = False,
        notice: str = "",
        uses_model: bool = False,
    ) -> Callable[[Function], Function]:
        """Registers a tool. `keywords` are the comma-separated phrases with which people ask for it.

        An `open_world` tool reaches an outside service. One that `uses_model` finds it with `lent_model`. One
        with a `notice` always waits for approval, and shows it, with each `{parameter}` filled in.
        """
        hints = ToolAnnotations(
            read_only_hint=read_only, destructive_hint=destructive, open_world_hint=open_world
        )

        def register(function: Function) -> Function:
            meta: dict[str, Any] = {
                KEYWORDS_KEY: keywords.split(", "),
                EXAMPLES_KEY: self._examples.get(function.__name__, []),
            }
            if notice:
                meta[NOTICE_KEY] = notice
            if uses_model:
                self._model_users.add(function.__name__)
            return self.tool(annotations=hints, meta=meta)(function)

        return register

    def owner(self, context: Context[Any, Any]) -> str:
        return self._callers.owner(context.request_context.meta)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            if context is not None:
                # A wrong secret is refused by every tool, also those that need no owner.
                self.owner(context)
            if self.own_model and name in self._model_users:
                with lending(await self.own_model()):
                    return await super().call_tool(name, arguments, context)
            return await super().call_tool(name, arguments, context)
        except FootnoterError as error:
            raise ToolError(error.detail) from None
        except ToolError as error:
            cause = error.__cause__
            if isinstance(cause, FootnoterError):
                raise ToolError(cause.detail) from None
            # Its subclass reports a crash, which is not the caller's to fix.
            if isinstance(cause, ValidationError) and type(error) is ToolError:
                raise ToolError(f"{_faults(cause)}. Fix that and call {name} again.") from None
            raise


def _faults(error: ValidationError) -> str:
    return "; ".join(
        f"{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}"
        for fault in error.errors()[:_MAX_FAULTS]
    )


def reply(text: str, data: Schema) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], structured_content=data.model_dump(mode="json"))


def literal(text: str) -> str:
    """A caller's words, kept from being read as Markdown."""
    return re.sub(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
