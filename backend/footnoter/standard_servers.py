"""The standard tool servers: what each is for, what it needs, and whether it is on."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from footnoter.core.errors import FootnoterError
from footnoter.core.grants import Grants
from footnoter.core.sandbox import Sandbox
from footnoter.mcp_servers.callers import Callers
from footnoter.settings import Settings

if TYPE_CHECKING:
    from footnoter.mcp_servers.bundled import BundledServer


@dataclass(frozen=True)
class Provisions:
    settings: Settings
    sandbox: Sandbox
    grants: Grants


@dataclass(frozen=True)
class Standard:
    name: str
    purpose: str
    # The first argument of `mcp_servers.<name>.server.build`. Called in a thread, so it may import.
    resource: Callable[[Provisions], object]
    # What the settings lack, and how to supply it.
    lacks: Callable[[Settings], str | None] = lambda _: None
    reaches_internet: bool = True
    # So that a request for one of them can be told how to switch the server on.
    tools: tuple[str, ...] = ()

    def build(self, provisions: Provisions, callers: Callers) -> "BundledServer":
        module = importlib.import_module(f"footnoter.mcp_servers.{self.name}.server")
        server: BundledServer = module.build(self.resource(provisions), callers)
        return server


def switched_on(settings: Settings) -> set[str]:
    names = [standard.name for standard in STANDARD]
    if unknown := [name for name in settings.tool_servers if name not in (*names, "all", "none")]:
        raise FootnoterError(
            "invalid_setting",
            f"FOOTNOTER_TOOL_SERVERS: there is no {unknown[0]!r}. Choose from {', '.join(names)}, or all.",
        )
    return {
        standard.name
        for standard in STANDARD
        if not standard.reaches_internet or not {standard.name, "all"}.isdisjoint(settings.tool_servers)
    }


STANDARD: tuple[Standard, ...] = ()
