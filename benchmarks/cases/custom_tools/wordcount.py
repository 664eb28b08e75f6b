from mcp.server.mcpserver import MCPServer

mcp = MCPServer("wordcount")


@mcp.tool()
def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())
