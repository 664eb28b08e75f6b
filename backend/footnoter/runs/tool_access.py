"""The tools, and so the tool agents, that one request may use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from footnoter.accounts.grants import StoredGrants
from footnoter.agents.base import Agent
from footnoter.agents.intents import Intents
from footnoter.agents.tooling.agent import ToolAgent
from footnoter.core.errors import FootnoterError
from footnoter.core.tools import Toolset
from footnoter.custom_tools.listing import tool_id_of
from footnoter.custom_tools.service import CustomTools
from footnoter.tools.config import server_name
from footnoter.tools.filtering import Filtered, unmatched
from footnoter.tools.hub import ToolHub

# For how long after start a request waits for servers that are still on their first attempt to connect.
_SETTLING_SECONDS = 15
_AUTOMATIC = ("auto", "automatic")


@dataclass(frozen=True)
class ToolAccess:
    hub: ToolHub
    custom: CustomTools | None = None
    # None without accounts.
    grants: StoredGrants | None = None

    async def toolset(self, owner: str, names: Sequence[str] | None = None) -> Toolset:
        await self.hub.settled(_SETTLING_SECONDS)
        toolset = self.hub.toolset(owner)
        if self.grants:
            toolset = await self.grants.narrow(toolset, owner)
        if self.custom:
            toolset = await self.custom.added_to(toolset, owner)
        if names is None:
            return toolset
        servers = toolset.servers()
        scripts = {server.name for server in servers if server.wiring == "sandbox"}
        ids = {name: tool_id_of(name) for name in names if tool_id_of(name) in scripts}
        if unknown := [name for name in unmatched(servers, names) if name not in ids]:
            if self.grants:
                await self.grants.refuse_withheld(self.hub.servers(), owner, unknown)
            self.hub.refuse_dormant(unknown)
            raise FootnoterError(
                "unknown_tool", f"No tool or server is called {unknown[0]!r}. GET /tools lists them."
            )
        return Filtered(toolset, [*names, *ids.values()])

    def pinned(self, domain: str | None, tool_agents: Mapping[str, Agent]) -> str | None:
        """A user's script answers to its plain name, unless a server that is on has that name."""
        if domain and domain.lower() not in _AUTOMATIC:
            for name in (server_name(domain), tool_id_of(domain)):
                if f"{name}_agent" in tool_agents:
                    return f"{name}_agent"
            self.hub.refuse_dormant([domain])
        return pinned_agent(domain, tool_agents)


def agents_of(toolset: Toolset, intents: Intents | None = None) -> dict[str, Agent]:
    agents = (ToolAgent(server.name, toolset, [server], intents or Intents()) for server in toolset.servers())
    return {agent.name: agent for agent in agents}


def pinned_agent(domain: str | None, tool_agents: Mapping[str, Agent]) -> str | None:
    if not domain or domain.lower() in _AUTOMATIC:
        return None
    if (name := f"{server_name(domain)}_agent") not in tool_agents:
        known = ", ".join(agent.removesuffix("_agent") for agent in tool_agents) or "none"
        raise FootnoterError(
            "unknown_domain", f"There is no domain {domain!r}. This request can use: {known}."
        )
    return name
