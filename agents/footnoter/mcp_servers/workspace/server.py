"""The calculator and the file tools."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import CallToolResult
from pydantic import Field

from footnoter.core.arithmetic import calculate
from footnoter.core.schema import Schema
from footnoter.mcp_servers.bundled import BundledServer, literal, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.simulation import counted
from footnoter.mcp_servers.workspace import files


class _Real(Schema):
    simulated: Literal[False] = False


class Calculation(_Real):
    kind: Literal["calculation"] = "calculation"
    # Text, since JSON readers round long numbers.
    result: str


# Not `path`: the name of a file just read must not be offered as the one to overwrite.
class FileText(_Real):
    kind: Literal["file"] = "file"
    file: str
    content: str


class FileWritten(_Real):
    kind: Literal["file_written"] = "file_written"
    file: str
    characters: int
    replaced: bool


FilePath = Annotated[str, Field(description="File name")]
# Given an owner and a number of bytes, it surrounds their writing, or refuses it by raising.
Room = Callable[[str, int], AbstractContextManager[object]]


class Visitable(Protocol):
    """Workspaces that may not be on this machine."""

    def visit(self, owner: str, path: str) -> AbstractContextManager[Path]:
        """The owner's folder, for as long as it takes to read or replace that one file."""


def build(
    folder_for: Callable[[str], Path] | Visitable,
    callers: Callers,
    protected: Sequence[Path] = (),
    room: Room | None = None,
) -> MCPServer:
    server = BundledServer(
        "workspace", "Does arithmetic, and reads and writes text files in the working folder.", callers
    )

    def visit(owner: str, path: str) -> AbstractContextManager[Path]:
        return nullcontext(folder_for(owner)) if callable(folder_for) else folder_for.visit(owner, path)

    @server.offer(
        "calculate, compute, work out, plus, minus, times, multiply, divide, add, subtract, sum, total, average, "
        "add up, tot up, sum up, "
        "percent, squared, cubed, square root, sqrt, power of, factorial, double, half",
        read_only=True,
    )
    async def calculator(
        expression: Annotated[str, Field(description="Arithmetic to evaluate", coerce_numbers_to_str=True)],
    ) -> Annotated[CallToolResult, Calculation]:
        """Evaluate an arithmetic expression."""
        result = calculate(expression)
        # With spaces around it, Markdown doesn't take * for emphasis.
        shown = " ".join(re.sub(r"\*+", r" \g<0> ", expression).split()).rstrip("=? ")
        return reply(f"{shown} = {result}", Calculation(result=result))

    @server.offer(
        "read, open, contents, show file, print file, look file, inside file, what say", read_only=True
    )
    def read_file(path: FilePath, context: Context[Any, Any]) -> Annotated[CallToolResult, FileText]:
        """Read a text file."""
        with visit(server.owner(context), path) as folder:
            content = files.read(folder, path)
        text = content if content.strip() else f"{literal(path)} is empty."
        return reply(text, FileText(file=path, content=content))

    @server.offer(
        "write, save, store, copy, overwrite, create file, make file, new file, put file, jot, note down, "
        "put, stick, keep note, record, log, append, that says, saying, containing, dump, export",
        destructive=True,
    )
    def write_file(
        path: FilePath,
        content: Annotated[str, Field(description="Text to write", coerce_numbers_to_str=True)],
        context: Context[Any, Any],
        append: Annotated[bool, Field(description="Add a line, keeping the rest")] = False,
    ) -> Annotated[CallToolResult, FileWritten]:
        """Create or replace a text file."""
        owner = server.owner(context)
        guard = partial(room, owner) if room else nullcontext
        with visit(owner, path) as folder:
            held = files.lines_held(folder, path) if append else ""
            replaced = files.write(folder, path, held + content, protected, guard) and not append
        ending = ", after what it held" if held else ", replacing what it held" if replaced else ""
        text = f"Wrote {counted(len(content), 'character')} to {literal(path)}{ending}."
        return reply(text, FileWritten(file=path, characters=len(content), replaced=replaced))

    return server
