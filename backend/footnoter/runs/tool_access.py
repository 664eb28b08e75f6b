"""The tools, and so the tool agents, that one request may use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from footnoter.agents.base import Agent
from footnoter.agents.intents import Intents
from footnoter.agents.tooling.agent import ToolAgent
from footnoter.core.errors import FootnoterError
from footnoter.core.tools import Toolset
from footnoter.tools.config import server_name
from footnoter.tools.filtering import Filtered, unmatched
from footnoter.tools.hub import ToolHub

# For how long after start a request waits for servers that are still on their first attempt to connect.
_SETTLING_SECONDS = 15


@dataclass(frozen=True)
class ToolAccess:
    hub: ToolHub

    async def toolset(self, owner: str, names: Sequence[str] | None = None) -> Toolset:
        await self.hub.settled(_SETTLING_SECONDS)
        toolset = self.hub.toolset(owner)
        if names is None:
            return toolset
        if unknown := unmatched(toolset.servers(), names):
            self.hub.refuse_dormant(unknown)
            raise FootnoterError(
                "unknown_tool", f"No tool or server is called {unknown[0]!r}. GET /tools lists them."
            )
        return Filtered(toolset, names)


def agents_of(toolset: Toolset, intents: Intents | None = None) -> dict[str, Agent]:
    agents = (ToolAgent(server.name, toolset, [server], intents or Intents()) for server in toolset.servers())
    return {agent.name: agent for agent in agents}


def pinned_agent(domain: str | None, tool_agents: Mapping[str, Agent]) -> str | None:
    if not domain or domain.lower() in ("auto", "automatic"):
        return None
    if (name := f"{server_name(domain)}_agent") not in tool_agents:
        known = ", ".join(agent.removesuffix("_agent") for agent in tool_agents) or "none"
        raise FootnoterError(
            "unknown_domain", f"There is no domain {domain!r}. This request can use: {known}."
        )
    return name
