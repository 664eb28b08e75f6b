"""The `web_search` tool."""

from collections.abc import Sequence
from typing import Annotated, Literal
from urllib.parse import urlsplit

from mcp_types import CallToolResult
from pydantic import Field

from footnoter.core.attribution import Attributed, WebSource, web_address
from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.bundled import BundledServer, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.quoting import inline
from footnoter.mcp_servers.websearch.engines import Engine, Hit

MAX_QUERY_CHARACTERS = 400
_TITLE_CHARACTERS = 150
_SNIPPET_CHARACTERS = 500


class Findings(Attributed):
    kind: Literal["web_results"] = "web_results"


def build(engine: Engine, callers: Callers) -> BundledServer:
    server = BundledServer("websearch", "Searches the web, and gives each finding with its address.", callers)

    @server.offer(
        "search web, search internet, search online, look online, find online, look web, check online, google, "
        "latest news",
        read_only=True,
        open_world=True,
    )
    async def web_search(
        query: Annotated[str, Field(description="What to search for", max_length=MAX_QUERY_CHARACTERS)],
        max_results: Annotated[int, Field(description="How many results", ge=1, le=20)] = 5,
    ) -> Annotated[CallToolResult, Findings]:
        """Search the web."""
        if not (query := " ".join(query.split())):
            raise FootnoterError("empty_query", "Say what to search for.")
        sources = _sources(await engine.search(query, max_results))[:max_results]
        if not sources:
            return reply(f"{engine.name} found nothing for “{inline(query)}”.", Findings())
        found = "\n".join(f"- {source.title} <{source.url}>\n  {source.text}".rstrip() for source in sources)
        return reply(f"Web results for “{inline(query)}”:\n\n{found}", Findings(sources=sources))

    return server


def _sources(hits: Sequence[Hit]) -> list[WebSource]:
    sources: dict[str, WebSource] = {}
    for hit in hits:
        if (url := web_address(hit.url or "")) and url not in sources:
            title = inline(hit.title or "", _TITLE_CHARACTERS) or inline(urlsplit(url).netloc)
            sources[url] = WebSource(
                url=url, title=title, text=inline(hit.content or "", _SNIPPET_CHARACTERS)
            )
    return list(sources.values())
