"""How to reach each MCP server, and the `mcpServers` file that lists them."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from footnoter.core.errors import FootnoterError
from footnoter.core.tools import Dormancy, Policy, Wiring

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

MAX_FILE_BYTES = 1_000_000
MAX_NAME_CHARS = 40
DEFAULT_TIMEOUT_SECONDS = 60.0

_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TRANSPORTS: Mapping[str, Literal["http", "sse"]] = {"http": "http", "streamablehttp": "http", "sse": "sse"}


@dataclass(frozen=True)
class ServerConfig:
    """One server, reached by exactly one of `factory`, `command` and `url`."""

    name: str
    factory: "Callable[[], MCPServer] | None" = None
    # Call the factory's server as plain functions, with no protocol in between.
    direct: bool = False
    command: str | None = None
    args: Sequence[str] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: str | Path | None = None
    url: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    # None tries streamable HTTP, then SSE.
    transport: Literal["http", "sse"] | None = None
    # One of ours: it is told the owner, and what it says about its tools is believed.
    trusted: bool = False
    secret: str | None = field(default=None, repr=False)
    # With accounts, every user may call it without a grant.
    shared: bool = False
    description: str = ""
    examples: Sequence[str] = ()
    policy: Policy | None = None
    policies: Mapping[str, Policy] = field(default_factory=dict)
    # Tools that the operator vouches are safe to repeat.
    read_only: Sequence[str] = ()
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
    # What to do when the server is down.
    fix: str = ""
    # Listed, with `fix` as the reason, but never started.
    dormant: Dormancy | None = None
    # The names of its tools, by which a request may ask for a server that is dormant.
    known_tools: Sequence[str] = ()
    # Values that came from ${VAR}, which are kept out of messages wherever they were used.
    expanded: Sequence[str] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise FootnoterError("bad_mcp_server", f"MCP server '{self.name}' {problem}.")

    def _problem(self) -> str | None:
        if sum(map(bool, (self.factory, self.command, self.url))) != 1:
            return "needs either a command or a url, and not both"
        if self.url and not _is_web_address(self.url):
            return "needs a url such as http://localhost:8001/mcp"
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                return "has a header that HTTP cannot carry; use one line of ASCII, and no spaces in its name"
        if not self.timeout_seconds > 0:
            return "needs a timeout above zero"
        return None

    @property
    def wiring(self) -> Wiring:
        """The wiring that is tried first."""
        if self.factory:
            return "direct" if self.direct else "in-process"
        return "stdio" if self.command else self.transport or "http"


class _Entry(BaseModel):
    """An entry as written. Keys that only other clients know are ignored, so that theirs paste in."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: str = Field("", validation_alias=AliasChoices("type", "transport"))
    command: str = ""
    args: list[str] = []
    env: dict[str, str | bool] = {}
    cwd: str = ""
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    description: str = ""
    examples: list[str] = []
    shared: bool = False
    policy: Policy | None = None
    policies: dict[str, Policy] = {}
    read_only: list[str] = Field([], validation_alias=AliasChoices("readOnly", "read_only"))
    timeout_seconds: float = Field(
        DEFAULT_TIMEOUT_SECONDS,
        validation_alias=AliasChoices("timeoutSeconds", "timeout_seconds"),
        allow_inf_nan=False,
    )


def read_mcp_config(path: Path, environ: Mapping[str, str]) -> tuple[list[ServerConfig], list[str]]:
    """Returns the file's usable servers, and a sentence for each entry that is not."""
    configs: dict[str, ServerConfig] = {}
    problems = []
    for key, entry in _entries(path).items():
        if isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False):
            continue
        try:
            config = _config(key, entry, path, environ)
            if config.name in configs:
                raise _bad_entry(key, f"would share the name '{config.name}' with another; rename one")
            configs[config.name] = config
        except FootnoterError as error:
            problems.append(f"{path.name}: {error.detail}")
    return list(configs.values()), problems


def server_name(text: str) -> str:
    """`text` as a lower-case identifier; empty if it has no Latin letter or digit."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = "_".join(re.findall(r"[a-z0-9]+", plain.lower()))
    return (f"mcp_{name}" if name[:1].isdigit() else name)[:MAX_NAME_CHARS].rstrip("_")


def _entries(path: Path) -> dict[str, Any]:
    def unreadable(why: str) -> FootnoterError:
        return FootnoterError("bad_mcp_config", f"The MCP server file {path} {why}.")

    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise unreadable(f"is over {MAX_FILE_BYTES:,} bytes; check that it is the right file")
        # Given bytes, json recognises byte order marks and UTF-16, which Windows editors write.
        document = json.loads(content)
    except OSError as error:
        raise unreadable(f"cannot be read ({error.strerror}); check the path") from None
    except json.JSONDecodeError as error:
        raise unreadable(f"is not JSON; fix line {error.lineno}, column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise unreadable("cannot be read as JSON; save it as plain JSON in UTF-8") from None
    entries = document.get("mcpServers", document.get("servers")) if isinstance(document, dict) else None
    if not isinstance(entries, dict):
        raise unreadable('must look like {"mcpServers": {"name": {"command": "..."}}}')
    return entries


def _config(key: str, written: object, path: Path, environ: Mapping[str, str]) -> ServerConfig:
    entry = _validated(key, written)
    name = server_name(key)
    if not name:
        raise _bad_entry(key, "needs a name with a Latin letter or a digit")
    kind = re.sub("[-_]", "", entry.type.lower())
    if kind not in ("", "stdio", *_TRANSPORTS):
        raise _bad_entry(key, "has an unknown type; use stdio, http or sse")
    if kind and not (entry.command if kind == "stdio" else entry.url):
        raise _bad_entry(
            key, f"is of type {entry.type}, so it needs a {'command' if kind == 'stdio' else 'url'}"
        )
    expanded = []

    def lookup(match: re.Match[str]) -> str:
        variable, default = match.groups()
        if default is not None and not environ.get(variable):
            return default
        if variable not in environ:
            raise _bad_entry(key, f"uses ${{{variable}}}, which is not set; set it, or disable the entry")
        expanded.append(environ[variable])
        return environ[variable]

    def expand(value: str | bool) -> str:
        return json.dumps(value) if isinstance(value, bool) else _VARIABLE.sub(lookup, value)

    return ServerConfig(
        name=name,
        command=expand(entry.command) or None,
        args=tuple(map(expand, entry.args)),
        env={variable: expand(value) for variable, value in entry.env.items()},
        cwd=path.absolute().parent / expand(entry.cwd) if entry.cwd else None,
        url=expand(entry.url) or None,
        headers={header: expand(value).strip() for header, value in entry.headers.items()},
        transport=_TRANSPORTS.get(kind),
        description=entry.description,
        examples=tuple(entry.examples),
        shared=entry.shared,
        policy=entry.policy,
        policies=entry.policies,
        read_only=tuple(entry.read_only),
        timeout_seconds=entry.timeout_seconds,
        fix=f"Check its entry in {path.name}.",
        expanded=tuple(expanded),
    )


def _validated(key: str, written: object) -> _Entry:
    if not isinstance(written, dict):
        raise _bad_entry(key, "must be an object with a command or a url")
    try:
        return _Entry.model_validate({name: value for name, value in written.items() if value is not None})
    except ValidationError as error:
        # The error's own text would quote the value, which may be a key.
        first = error.errors()[0]
        raise _bad_entry(key, f"has a bad {'.'.join(map(str, first['loc'][:2]))}: {first['msg']}") from None


def _bad_entry(key: str, why: str) -> FootnoterError:
    return FootnoterError("bad_mcp_server", f"MCP server '{key[:80]}' {why}.")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
