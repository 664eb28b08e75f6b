"""Which of many tools a model is shown."""

from collections.abc import Mapping, Sequence

from footnoter.agents.tooling.wording import shared_terms
from footnoter.core.tools import Tool


def shortlist(request: str, tools: Mapping[str, Tool], asked: Sequence[str], most: int) -> list[str]:
    """In the servers' own order, so that the prompt's start stays the same from one request to the next."""
    servers = {tools[name].server for name in asked}

    def promise(name: str) -> tuple[bool, bool, int]:
        return name in asked, tools[name].server in servers, shared_terms(request, tools[name])

    best = sorted(tools, key=promise, reverse=True)
    if len(tools) > most and servers:
        best = [name for name in best if any(promise(name))]
    return [name for name in tools if name in best[:most]]
