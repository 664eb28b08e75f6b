"""What this server has, and whether it works."""

from typing import Literal

from fastapi import APIRouter

from footnoter.core.schema import Schema
from footnoter.llm.service import ModelHealth, ProviderInfo
from footnoter.server.dependencies import App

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


class Health(Schema):
    status: Literal["ok", "degraded"]
    model: ModelHealth


@router.get("/agents")
async def list_agents(app: App) -> Agents:
    """The discovered agents. `problems` names those that failed to load."""
    agents = [
        AgentInfo.model_validate(agent, from_attributes=True) for agent in app.discovery.agents.values()
    ]
    return Agents(agents=agents, problems=app.discovery.problems)


@router.get("/providers")
async def list_providers(app: App) -> Providers:
    return Providers(default=app.settings.provider, providers=await app.models.providers())


@router.get("/health")
async def health(app: App) -> Health:
    model = await app.models.health()
    return Health(status="ok" if model.reachable else "degraded", model=model)
