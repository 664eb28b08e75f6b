"""`footnoter tool-server`: one bundled MCP server in a process of its own."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import uvicorn
from mcp.server.mcpserver import MCPServer

from footnoter.cli.listening import listen
from footnoter.core.addresses import is_loopback, local_address
from footnoter.core.errors import FootnoterError
from footnoter.core.grants import AllGranted
from footnoter.core.run_model import RunModel
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.party import server as party
from footnoter.mcp_servers.travel import server as travel
from footnoter.mcp_servers.workspace import server as workspace
from footnoter.settings import Settings, load_settings
from footnoter.standard_servers import STANDARD, Provisions, Standard
from footnoter.telemetry.logs import configure_logging

if TYPE_CHECKING:
    from footnoter.llm.service import LLMService

PORTS = {"travel": 8001, "party": 8002, "workspace": 8003}
PORTS |= {standard.name: port for port, standard in enumerate(STANDARD, 8004)}
_DRAIN_SECONDS = 2


def run_tool_server(
    name: str,
    transport: Literal["stdio", "http", "sse"],
    port: int | None,
    folder: Path | None,
    protected: Sequence[Path] = (),
    host: str = "127.0.0.1",
) -> None:
    if name not in PORTS:
        raise FootnoterError(
            "unknown_tool_server", f"No bundled server is called {name!r}. Choose from {', '.join(PORTS)}."
        )
    settings = load_settings()
    configure_logging(settings, serving=False)
    is_exposed = transport != "stdio" and not is_loopback(host)
    if is_exposed and not settings.tool_secret:
        raise FootnoterError(
            "tool_secret_required",
            f"Anyone who can reach {host} could call these tools. Set FOOTNOTER_TOOL_SECRET, here and for Footnoter.",
        )
    callers = Callers.with_secret(settings.tool_secret, required=is_exposed)
    with _open(name, settings, callers, folder, protected) as server:
        if transport == "stdio":
            server.run("stdio")
            return
        path = "/sse" if transport == "sse" else "/mcp"
        app = server.sse_app(host=host) if transport == "sse" else server.streamable_http_app(host=host)
        with listen(host, PORTS[name] if port is None else port) as listener:
            print(
                f"The {name} tools are at {local_address(host, listener.getsockname()[1])}{path}",
                file=sys.stderr,
            )
            config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=_DRAIN_SECONDS)
            uvicorn.Server(config).run([listener])


class _DefaultModel:
    """Set up at the first call that needs it, so that the server starts quickly."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models: LLMService | None = None

    async def __call__(self) -> RunModel | None:
        from footnoter.agents.caller import ModelCaller
        from footnoter.wiring import build_models

        self._models = self._models or build_models(self._settings)
        choice = await self._models.choose(None, None)
        if choice.provider == "extractive" and self._settings.provider == "auto":
            choice = await self._models.choose("local")
        model = await choice.load(lambda *_: None)
        return ModelCaller(model, lambda _: None) if model else None


def _standard(standard: Standard, settings: Settings, callers: Callers) -> MCPServer:
    from footnoter.tool_servers import build_sandbox  # with SQLAlchemy, which the workspace does without

    if lack := standard.lacks(settings):
        raise FootnoterError("tool_server_unavailable", f"The {standard.name} server can't start. {lack}")
    server = standard.build(Provisions(settings, build_sandbox(settings), AllGranted()), callers)
    server.own_model = _DefaultModel(settings)
    return server


@contextmanager
def _open(
    name: str, settings: Settings, callers: Callers, folder: Path | None, protected: Sequence[Path]
) -> Iterator[MCPServer]:
    if standard := next((standard for standard in STANDARD if standard.name == name), None):
        yield _standard(standard, settings, callers)
        return
    if name == "workspace":
        served = (folder or Path.cwd()).expanduser().absolute()
        if not served.is_dir():
            raise FootnoterError("folder_not_found", f"{served} is not a folder. Create it, or name another.")
        yield workspace.build(lambda _: served, callers, protected)
        return

    # Imported here because the workspace server starts faster without SQLAlchemy.
    from footnoter.store.bookings import SqlBookingStore
    from footnoter.store.database import Database

    # A file of its own, since `footnoter serve` may hold the data folder and its database.
    path = settings.data_dir / "tool-servers" / f"{name}.db"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FootnoterError(
            "data_folder_unusable",
            f"Can't write to {path.parent} ({error.strerror}). Set FOOTNOTER_DATA_DIR.",
        ) from error
    with closing(Database(path)) as database:
        database.migrate()
        build = travel.build if name == "travel" else party.build
        yield build(SqlBookingStore(database), callers)
