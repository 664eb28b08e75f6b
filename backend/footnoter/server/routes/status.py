"""What this server has, and whether it works."""

from typing import Any, Literal

from fastapi import APIRouter

from footnoter.accounts.grants import shown_to_member
from footnoter.core.paging import Paged
from footnoter.core.schema import Schema
from footnoter.llm.loading import BackgroundModel
from footnoter.llm.service import ModelHealth, ProviderInfo
from footnoter.runs.tool_access import agents_of
from footnoter.server.dependencies import App, Paging, SignedIn, Visitor

router = APIRouter(tags=["status"])

# The reasons can hold the operator's paths, and whatever their servers said.
_FOR_ADMINS = "Not available. An admin can see why."


class AgentInfo(Schema):
    id: str
    name: str
    description: str


class Agents(Paged):
    agents: list[AgentInfo]
    problems: list[str]


class Providers(Paged):
    default: str
    providers: list[ProviderInfo]


class ToolServerHealth(Schema):
    name: str
    state: str
    detail: str
    wiring: str
    tools: list[str]


class SearchModelHealth(Schema):
    name: str | None
    state: Literal["ready", "loading", "failed", "off"]
    detail: str = ""


class Status(Schema):
    status: Literal["ok", "degraded"]


class Health(Status):
    model: ModelHealth
    tool_servers: list[ToolServerHealth]
    # Search works without these two, so they never make the status "degraded".
    embedder: SearchModelHealth
    reranker: SearchModelHealth


def _search_model(model: BackgroundModel[Any] | None) -> SearchModelHealth:
    if model is None:
        return SearchModelHealth(name=None, state="off")
    if problem := model.problem:
        return SearchModelHealth(name=model.name, state="failed", detail=problem)
    return SearchModelHealth(name=model.name, state="ready" if model.ready else "loading")


@router.get("/agents")
async def list_agents(app: App, caller: SignedIn, paging: Paging) -> Agents:
    """The discovered agents. `problems` names those that failed to load, for an admin."""
    found = agents_of(await app.tool_access.toolset(caller.owner)) | app.discovery.agents
    names, cursor = paging.cut(sorted(found), str)
    agents = [AgentInfo.model_validate(found[name], from_attributes=True) for name in names]
    return Agents(agents=agents, problems=app.discovery.problems if caller.admin else [], next_cursor=cursor)


@router.get("/providers")
async def list_providers(app: App, caller: SignedIn, paging: Paging) -> Providers:
    providers, cursor = paging.cut(await app.models.providers(), lambda provider: provider.name)
    for provider in () if caller.admin else providers:
        provider.detail = "Ready." if provider.available else _FOR_ADMINS
        if provider.download:
            provider.detail = provider.download.message = "The model is on its way."
    return Providers(default=app.settings.provider, providers=providers, next_cursor=cursor)


@router.get("/health")
async def health(app: App, caller: Visitor) -> Health | Status:
    """A caller who is not signed in gets the `status` alone. `tool_servers` ends with your own scripts."""
    model, found = await app.models.health(), app.tools.servers()
    healthy = model.reachable and all(server.state != "down" for server in found)
    if caller is None:
        return Status(status="ok" if healthy else "degraded")
    embedder, reranker = _search_model(app.embedder), _search_model(app.reranker)
    if not caller.admin:
        withheld = await app.grants.withheld(caller.owner)
        found = [shown_to_member(server, withheld) for server in found]
        model.detail = "Ready." if model.present else _FOR_ADMINS
        for searching in (embedder, reranker):
            searching.name, searching.detail = None, searching.detail and _FOR_ADMINS
    own = await app.custom_tools.added_to(app.tools.toolset(caller.owner), caller.owner)
    found = [*found, *(server for server in own.servers() if server.wiring == "sandbox")]
    servers = [
        ToolServerHealth(**server.model_dump(exclude={"tools"}), tools=[tool.name for tool in server.tools])
        for server in found
    ]
    return Health(
        status="ok" if healthy else "degraded",
        model=model,
        tool_servers=servers,
        embedder=embedder,
        reranker=reranker,
    )
