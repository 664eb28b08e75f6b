"""Which tool servers there are, and how each is reached."""

import importlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from footnoter.accounts.config import AccountsConfig
from footnoter.accounts.quotas import Quotas
from footnoter.core.errors import FootnoterError
from footnoter.core.grants import AllGranted, Grants
from footnoter.core.sandbox import Sandbox
from footnoter.mcp_servers.callers import Callers
from footnoter.settings import Settings
from footnoter.standard_servers import STANDARD, Provisions, party_post, switched_on
from footnoter.store.bookings import SqlBookingStore
from footnoter.store.database import Database
from footnoter.tools.config import ServerConfig, read_mcp_config
from footnoter.tools.hub import ToolHub
from footnoter.tools.sandbox.bubblewrap import Bubblewrap
from footnoter.tools.sandbox.docker import Docker
from footnoter.tools.sandbox.running import Engine
from footnoter.tools.sandbox.service import Sandboxes

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

    from footnoter.mcp_servers.workspace.server import Room, Visitable

# -P keeps the working folder, which tools can write to, off the import path.
_TOOL_SERVER = ("-P", "-m", "footnoter.cli.main", "tool-server", "--transport", "stdio")
# A tool that has a slow model write at length.
_STANDARD_TIMEOUT_SECONDS = 600.0
# They act as the operator: in their mailbox, and with their token.
_OPERATORS_OWN = ("gmail", "github")

# What the planner knows of a separate server that is down, so that a request for it gets told how to fix it.
_DOMAINS = {
    "travel": (
        "Finds and books flights, hotels, rental cars and attractions, and makes itineraries.",
        [
            "Book a flight from one city to another",
            "Find and book a hotel",
            "Rent a car",
            "Generate my itinerary",
        ],
    ),
    "party": (
        "Arranges parties: invitations, budget, venue, cake, entertainment, decorations, reminders.",
        [
            "Invite my friends and book a venue for the guests",
            "Order a birthday cake",
            "Hire a DJ for the party",
        ],
    ),
}


def build_tools(
    settings: Settings,
    database: Database,
    workspace: ServerConfig | None = None,
    *,
    sandbox: Sandbox | None = None,
    grants: Grants | None = None,
    stdio_environment: Mapping[str, str] | None = None,
) -> tuple[ToolHub, list[str]]:
    """The hub, and what is wrong with the `mcpServers` file. A bad file costs only its own servers.

    With `stdio_environment`, each standard server runs in a process of its own that has those variables.
    """
    owners = AccountsConfig(
        settings.data_dir, settings.auth, quota_mb=settings.quota_mb, objects=settings.storage()
    )
    provisions = Provisions(settings, sandbox or build_sandbox(settings), grants or AllGranted())
    listed, problems = _listed(settings)
    # Grants and policies for "gmail" are then about that other server, not about the operator's mailbox.
    post = None if any(config.name == "gmail" for config in listed) else party_post(provisions)
    configs = [
        _domain("travel", settings.travel_mcp_url, settings, database),
        _domain("party", settings.party_mcp_url, settings, database, post),
        workspace or local_workspace(owners.workspaces, room=Quotas(owners, database).room),
        *_standard(provisions, stdio_environment),
    ]
    # An entry called "travel" replaces the bundled server of that name.
    configs = list({config.name: config for config in [*configs, *listed]}.values())
    return ToolHub(configs, settings.tool_policies), problems


def build_sandbox(settings: Settings) -> Sandboxes:
    """Cheap: nothing is probed until it is started or used."""
    private = [*protected_paths(settings), settings.cache_dir, Path(".env").absolute()]
    engines: dict[str, Engine] = {"bubblewrap": Bubblewrap(private), "docker": Docker(settings.sandbox_image)}
    chosen = [engine for name, engine in engines.items() if settings.sandbox in ("auto", name)]
    return Sandboxes(chosen, at_once=settings.sandbox_workers)


def restricted_servers(settings: Settings) -> frozenset[str]:
    """Those that are the admins' until granted. A listed server can't tell users apart, so it is one by default."""
    listed, _ = _listed(settings)
    return frozenset([*_OPERATORS_OWN, *(config.name for config in listed if not config.shared)])


def protected_paths(settings: Settings) -> list[Path]:
    """A tool that could write these could grant itself any approval."""
    return list(
        dict.fromkeys(filter(None, [settings.data_dir, settings.storage().folder, settings.mcp_config]))
    )


def local_workspace(
    folder_for: "Callable[[str], Path] | Visitable",
    direct: bool = False,
    protected: Sequence[Path] = (),
    room: "Room | None" = None,
) -> ServerConfig:
    factory = _factory("workspace", folder_for, protected, room)
    return ServerConfig("workspace", factory=factory, direct=direct, trusted=True)


def workspace_over_stdio(folder: Path, protected: Sequence[Path] = ()) -> ServerConfig:
    command = [*_TOOL_SERVER, "workspace", *(f"--protect={path}" for path in protected)]
    return ServerConfig(
        "workspace", command=sys.executable, args=[*command, "--folder", str(folder)], trusted=True
    )


def _listed(settings: Settings) -> tuple[list[ServerConfig], list[str]]:
    try:
        return read_mcp_config(settings.mcp_config, os.environ) if settings.mcp_config else ([], [])
    except FootnoterError as error:
        return [], [error.detail]


def _standard(provisions: Provisions, stdio_environment: Mapping[str, str] | None) -> Iterator[ServerConfig]:
    on = switched_on(provisions.settings)
    for standard in STANDARD:
        name, lack = standard.name, standard.lacks(provisions.settings)
        config = ServerConfig(
            name,
            factory=partial(standard.build, provisions, Callers.trusting()),
            trusted=True,
            description=standard.purpose,
            known_tools=standard.tools,
            timeout_seconds=_STANDARD_TIMEOUT_SECONDS,
        )
        if name not in on:
            fix = f"It reaches the internet. To switch it on, add {name} to FOOTNOTER_TOOL_SERVERS."
            yield replace(config, dormant="off", fix=f"{fix} {lack or ''}".strip())
        elif lack:
            yield replace(config, dormant="unavailable", fix=lack)
        elif stdio_environment is None:
            yield config
        else:
            arguments = (*_TOOL_SERVER, name)
            yield replace(config, factory=None, command=sys.executable, args=arguments, env=stdio_environment)


def _domain(
    name: str, url: str | None, settings: Settings, database: Database, *options: object
) -> ServerConfig:
    description, examples = _DOMAINS[name]
    bundled = ServerConfig(name, factory=_factory(name, SqlBookingStore(database), *options), trusted=True)
    if not url:
        return bundled
    setting = f"{name.upper()}_MCP_URL"
    try:
        return replace(
            bundled,
            factory=None,
            url=url,
            secret=settings.tool_secret,
            description=description,
            examples=examples,
            fix=f"Start it with `footnoter tool-server {name}`, or unset {setting} to run it in-process.",
        )
    except FootnoterError as error:
        raise FootnoterError("invalid_setting", f"{setting}: {error.detail}") from None


def _factory(name: str, resource: object, *options: object) -> Callable[[], "MCPServer"]:
    """The MCP SDK is slow to import, so the hub calls this in a thread after start."""

    def build() -> "MCPServer":
        module = importlib.import_module(f"footnoter.mcp_servers.{name}.server")
        server: MCPServer = module.build(resource, Callers.trusting(), *options)
        return server

    return build
