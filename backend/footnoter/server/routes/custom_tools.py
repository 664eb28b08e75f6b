"""A user's own MCP scripts."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from footnoter.core.schema import Schema
from footnoter.core.tools import Tool
from footnoter.custom_tools.service import CustomToolPage
from footnoter.server.dependencies import App, Owner, PageSize

router = APIRouter(prefix="/tools/custom", tags=["tools"])


class CustomToolScript(Schema):
    name: str = Field(description="Up to 32 letters, digits, spaces, dots, hyphens or underscores.")
    code: str = Field(description="A Python MCP server, of at most 100,000 bytes.")


class CustomToolRegistered(Schema):
    status: Literal["success"]
    tool_id: str
    tools: list[Tool]


@router.post("")
async def register_custom_tool(app: App, owner: Owner, script: CustomToolScript) -> CustomToolRegistered:
    """Tries the script in the sandbox. If it works, it replaces any of yours that has this name."""
    await app.accounts.limits.count_run(owner)
    server = await app.custom_tools.register(owner, script.name, script.code)
    return CustomToolRegistered(status="success", tool_id=server.name, tools=server.tools)


@router.get("")
async def list_custom_tools(
    app: App, owner: Owner, limit: PageSize = 100, cursor: str | None = None
) -> CustomToolPage:
    return await app.custom_tools.page(owner, limit, cursor)


@router.delete("/{name}", status_code=204)
async def delete_custom_tool(app: App, owner: Owner, name: str) -> None:
    await app.custom_tools.delete(owner, name)
