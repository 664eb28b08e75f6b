"""The tools and skills, as discovered over MCP."""

from fastapi import APIRouter

from footnoter.core.paging import Paged
from footnoter.core.tools import Skill, Tool, ToolServer
from footnoter.runs.tool_access import agents_of
from footnoter.server.dependencies import App, Owner, Paging

router = APIRouter(tags=["tools"])


class Tools(Paged):
    tools: list[Tool]
    warnings: list[str]


class Skills(Paged):
    skills: list[Skill]
    warnings: list[str]


async def _servers(app: App, owner: str, domain: str | None) -> tuple[list[ToolServer], list[str]]:
    toolset = await app.tool_access.toolset(owner)
    pinned = app.tool_access.pinned(domain, agents_of(toolset))
    servers = [server for server in toolset.servers() if pinned in (None, f"{server.name}_agent")]
    return servers, [
        f"{server.name} is unavailable. {server.detail}" for server in servers if server.state != "ready"
    ]


def _full_name(item: Tool | Skill) -> str:
    return f"{item.server}/{item.name}"


@router.get("/tools")
async def list_tools(app: App, owner: Owner, paging: Paging, domain: str | None = None) -> Tools:
    servers, warnings = await _servers(app, owner, domain)
    tools, cursor = paging.cut([tool for server in servers for tool in server.tools], _full_name)
    return Tools(tools=tools, warnings=warnings, next_cursor=cursor)


@router.get("/skills")
async def list_skills(app: App, owner: Owner, paging: Paging, domain: str | None = None) -> Skills:
    servers, warnings = await _servers(app, owner, domain)
    skills, cursor = paging.cut([skill for server in servers for skill in server.skills], _full_name)
    return Skills(skills=skills, warnings=warnings, next_cursor=cursor)
