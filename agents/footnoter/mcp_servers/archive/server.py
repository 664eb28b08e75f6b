"""The arXiv, Internet Archive and Wayback Machine tools."""

from dataclasses import dataclass
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp_types import CallToolResult
from pydantic import Field

from footnoter.mcp_servers.archive.arxiv import Arxiv
from footnoter.mcp_servers.archive.findings import Works, presented
from footnoter.mcp_servers.archive.internet_archive import InternetArchive, Snapshot
from footnoter.mcp_servers.bundled import BundledServer, reply
from footnoter.mcp_servers.callers import Callers

Topic = Annotated[str, Field(description="Subject to search for", coerce_numbers_to_str=True)]
Limit = Annotated[int, Field(ge=1, le=25, description="How many to list")]
# With the largest limit, this stays within the 10,000 results at which the Internet Archive's paging ends.
Page = Annotated[int, Field(ge=1, le=400, description="Page of results")]


@dataclass(frozen=True)
class Archives:
    arxiv: Arxiv
    internet_archive: InternetArchive


def build(archives: Archives, callers: Callers) -> MCPServer:
    server = BundledServer(
        "archive",
        "Finds research papers on arXiv, books and recordings in the Internet Archive, and old copies of web pages.",
        callers,
    )

    @server.offer(
        "arxiv, preprint, research papers, scientific papers, academic papers, find papers, search papers, "
        "recent papers, latest papers",
        read_only=True,
        open_world=True,
    )
    async def arxiv_research_search(
        topic: Topic,
        sort: Annotated[
            Literal["relevance", "newest"], Field(description="Order of the papers")
        ] = "relevance",
        limit: Limit = 5,
        page: Page = 1,
    ) -> Annotated[CallToolResult, Works]:
        """Search arXiv for research papers, each with the start of its abstract."""
        found = await archives.arxiv.search(topic, limit, page, sort == "newest")
        return reply(*presented("arXiv", topic, found, page))

    @server.offer(
        "internet archive, archive org, public domain, old books, old recordings, old films, digitised, digitized",
        read_only=True,
        open_world=True,
    )
    async def archive_research_search(
        topic: Topic, limit: Limit = 5, page: Page = 1
    ) -> Annotated[CallToolResult, Works]:
        """Search the Internet Archive's books, films and recordings, each with the start of its description."""
        found = await archives.internet_archive.search(topic, limit, page)
        return reply(*presented("The Internet Archive", topic, found, page))

    @server.offer(
        "wayback, wayback machine, snapshot, archived copy, archived version, archived page, cached copy, "
        "old version website, old version site",
        read_only=True,
        open_world=True,
    )
    async def wayback_snapshot(
        url: Annotated[str, Field(max_length=2_000, description="Address of the web page")],
        when: Annotated[str, Field(description="Year or date", coerce_numbers_to_str=True)] = "",
    ) -> Annotated[CallToolResult, Snapshot]:
        """Find the Wayback Machine's copy of a web page, the latest or the closest to a date."""
        return reply(*await archives.internet_archive.snapshot(url, when))

    return server
