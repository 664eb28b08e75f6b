"""The GitHub and code tools."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp_types import CallToolResult
from pydantic import Field

from footnoter.core.errors import FootnoterError
from footnoter.core.run_model import required_model
from footnoter.core.sandbox import Sandbox
from footnoter.mcp_servers.bundled import BundledServer, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.github import coding, reading
from footnoter.mcp_servers.github.api import GitHub
from footnoter.mcp_servers.github.places import View, place_of
from footnoter.mcp_servers.github.review import Review, review

MAX_TASK_CHARACTERS = 4_000
MAX_CODE_CHARACTERS = 100_000

Repository = Annotated[str, Field(description="Repository as owner/name, or its URL")]


@dataclass(frozen=True)
class Workshop:
    github: GitHub
    sandbox: Sandbox


def build(workshop: Workshop, callers: Callers) -> MCPServer:
    server = BundledServer(
        "github",
        "Reads GitHub repositories, files, issues and pull requests, reviews pull requests, writes code and runs it.",
        callers,
    )
    _add_github(server, workshop.github)
    _add_coding(server, workshop.sandbox)
    return server


def _add_github(server: BundledServer, github: GitHub) -> None:
    @server.offer(
        "github, repo, repository, open issues, closed issues, list issues, pull requests, prs, readme",
        read_only=True,
        open_world=True,
    )
    async def github_tool(
        repository: Repository,
        view: Annotated[View, Field(description="What to show; pulls are pull requests")] = "summary",
        file: Annotated[str, Field(description="File or folder to open")] = "",
        number: Annotated[int | None, Field(ge=1, description="Number of one issue or pull request")] = None,
        state: Annotated[Literal["open", "closed", "all"], Field(description="Which ones to list")] = "open",
        branch: Annotated[str, Field(description="Branch, tag or commit")] = "",
        limit: Annotated[int, Field(ge=1, le=100, description="How many to list")] = 10,
    ) -> Annotated[CallToolResult, reading.Found]:
        """Read a GitHub repository: its summary, files, issues or pull requests."""
        named = place_of(repository, github.hosts)
        place = replace(
            named,
            view=view if named.view == "summary" else named.view,
            file=named.file or file.strip(),
            branch=named.branch or branch.strip(),
            number=named.number or number,
        )
        return reply(*await reading.read(github, place, state, limit))

    @server.offer(
        "review pull request, review pr, review pull, code review, review diff, review changes, critique pr, "
        "bugs pull request, bugs pr",
        read_only=True,
        open_world=True,
        uses_model=True,
    )
    async def github_run_review(
        repository: Repository,
        number: Annotated[int | None, Field(ge=1, description="Number of the pull request")] = None,
    ) -> Annotated[CallToolResult, Review]:
        """Review a GitHub pull request's changes for bugs. Posts nothing."""
        place = place_of(repository, github.hosts)
        place = replace(place, number=place.number or number)
        if not place.number:
            raise FootnoterError(
                "invalid_arguments", "Say which pull request to review, by its number or URL."
            )
        return reply(*await review(github, place, required_model("github_run_review")))


def _add_coding(server: BundledServer, sandbox: Sandbox) -> None:
    @server.offer(
        "write script, write code, write program, write function, write python, generate code, generate script, "
        "create script, make script, code up, implement",
        read_only=True,
        uses_model=True,
    )
    async def code_writer(
        task: Annotated[
            str, Field(min_length=1, max_length=MAX_TASK_CHARACTERS, description="What the code must do")
        ],
        language: Annotated[str, Field(max_length=30, description="Programming language")] = "python",
    ) -> Annotated[CallToolResult, coding.Written]:
        """Write a script or function. Does not run it."""
        return reply(*await coding.write(required_model("code_writer"), task, language))

    @server.offer("run code, run script, run python, run program, run snippet, execute, sandbox")
    async def code_executor(
        code: Annotated[str, Field(max_length=MAX_CODE_CHARACTERS, description="Python code to run")],
    ) -> Annotated[CallToolResult, coding.Ran]:
        """Run Python code in a sandbox without network or files, and return what it prints."""
        return reply(*await coding.execute(sandbox, code))
