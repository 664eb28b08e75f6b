"""What this server has, and whether it works."""

from typing import Any, Literal

from fastapi import APIRouter

from footnoter.core.schema import Schema
from footnoter.llm.loading import BackgroundModel
from footnoter.llm.service import ModelHealth, ProviderInfo
from footnoter.runs.tool_access import agents_of
from footnoter.server.dependencies import App, Owner

router = APIRouter(tags=["status"])


class AgentInfo(Schema):
    id: str
    name: str
    description: str


class Agents(Schema):
    agents: list[AgentInfo]
    problems: list[str]


class Providers(Schema):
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


class Health(Schema):
    status: Literal["ok", "degraded"]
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
async def list_agents(app: App, owner: Owner) -> Agents:
    """The discovered agents. `problems` names those that failed to load."""
    found = agents_of(await app.tool_access.toolset(owner)) | app.discovery.agents
    agents = [AgentInfo.model_validate(found[name], from_attributes=True) for name in sorted(found)]
    return Agents(agents=agents, problems=app.discovery.problems)


@router.get("/providers")
async def list_providers(app: App) -> Providers:
    return Providers(default=app.settings.provider, providers=await app.models.providers())


@router.get("/health")
async def health(app: App) -> Health:
    model = await app.models.health()
    servers = [
        ToolServerHealth(**server.model_dump(exclude={"tools"}), tools=[tool.name for tool in server.tools])
        for server in app.tools.servers()
    ]
    healthy = model.reachable and all(server.state != "down" for server in servers)
    return Health(
        status="ok" if healthy else "degraded",
        model=model,
        tool_servers=servers,
        embedder=_search_model(app.embedder),
        reranker=_search_model(app.reranker),
    )
