"""The standard tool servers: what each is for, what it needs, and whether it is on."""

from collections.abc import Callable
from dataclasses import dataclass

from footnoter.core.grants import Grants
from footnoter.core.sandbox import Sandbox
from footnoter.settings import Settings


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


STANDARD: tuple[Standard, ...] = ()
