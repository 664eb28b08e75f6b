import re

from mcp.server.mcpserver import MCPServer

mcp = MCPServer("slugs")


@mcp.tool()
def slugify(title: str) -> str:
    """Make a URL slug from a title."""
    return "-".join(re.findall(r"\w+", title.lower()))
