"""Names a script, and turns what it said about itself into a tool server."""

import json
import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from footnoter.core.errors import FootnoterError
from footnoter.core.tools import Policy, Tool, ToolServer
from footnoter.tools.config import ServerConfig, server_name

# The first word of every script's id, and the key of a policy for them all.
CUSTOM = "custom"
MAX_NAME_CHARS = 32

_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9 ._-]{{0,{MAX_NAME_CHARS - 1}}}")
_STRICTNESS: tuple[Policy, ...] = ("allow", "ask", "deny")


def tool_id_of(name: str) -> str:
    """The prefix keeps a script called "weather" apart from the server, agent and policies of that name."""
    return server_name(f"{CUSTOM} {name}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise FootnoterError(
            "invalid_name",
            f"A name has 1 to {MAX_NAME_CHARS} Latin letters, digits, spaces, dots, hyphens or underscores, "
            "and starts with a letter or digit.",
        )


@lru_cache(maxsize=128)
def server_of(tool_id: str, listing: str) -> ToolServer:
    from footnoter.tools.catalog import Listing, describe  # with jsonschema, which is slow to import
    from footnoter.tools.schemas import object_schema

    listed = json.loads(listing)
    config = ServerConfig(tool_id, command="sandbox")
    server = describe(config, {}, Listing("sandbox", listed["about"], listed["tools"], ""))
    # The sandbox is what makes a call harmless, so this does not rest on the script's word.
    # Arguments are checked in Footnoter's process, where a user's regular expression could run for ever.
    tools = [
        tool.model_copy(update={"read_only": True, "parameters": parameters})
        for tool in server.tools
        if (parameters := object_schema(tool.parameters, patterns=False))
    ]
    return server.model_copy(update={"tools": tools})


def under_policies(server: ToolServer, policies: Mapping[str, Policy], others: Collection[str]) -> ToolServer:
    """`others` are the names of the operator's servers."""

    def policy(tool: Tool) -> Policy:
        if named := policies.get(f"{server.name}.{tool.name}"):
            return named
        general = policies.get(server.name) or policies.get(CUSTOM, "allow")
        # Authors choose their tools' names, so a policy for a bare name may tighten but never loosen.
        bare = "allow" if tool.name in others else policies.get(tool.name, "allow")
        return max(general, bare, key=_STRICTNESS.index)

    tools = [tool.model_copy(update={"policy": policy(tool)}) for tool in server.tools]
    return server.model_copy(update={"tools": tools})
