"""The tools and skills, as discovered over MCP."""

from fastapi import APIRouter

from footnoter.core.schema import Schema
from footnoter.core.tools import Skill, Tool, ToolServer
from footnoter.runs.tool_access import agents_of
from footnoter.server.dependencies import App, Owner

router = APIRouter(tags=["tools"])


class Tools(Schema):
    tools: list[Tool]
    warnings: list[str]


class Skills(Schema):
    skills: list[Skill]
    warnings: list[str]


async def _servers(app: App, owner: str, domain: str | None) -> tuple[list[ToolServer], list[str]]:
    toolset = await app.tool_access.toolset(owner)
    pinned = app.tool_access.pinned(domain, agents_of(toolset))
    servers = [server for server in toolset.servers() if pinned in (None, f"{server.name}_agent")]
    return servers, [
        f"{server.name} is unavailable. {server.detail}" for server in servers if server.state != "ready"
    ]


@router.get("/tools")
async def list_tools(app: App, owner: Owner, domain: str | None = None) -> Tools:
    servers, warnings = await _servers(app, owner, domain)
    return Tools(tools=[tool for server in servers for tool in server.tools], warnings=warnings)


@router.get("/skills")
async def list_skills(app: App, owner: Owner, domain: str | None = None) -> Skills:
    servers, warnings = await _servers(app, owner, domain)
    return Skills(skills=[skill for server in servers for skill in server.skills], warnings=warnings)
