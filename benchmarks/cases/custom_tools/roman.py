from mcp.server.mcpserver import MCPServer

mcp = MCPServer("roman")


@mcp.tool()
def roman_numeral(n: int) -> str:
    """Convert an integer to Roman numerals."""
    text = "I" * n
    for low, middle, high in ("IVX", "XLC", "CDM"):
        text = text.replace(low * 10, high).replace(low * 9, low + high)
        text = text.replace(low * 5, middle).replace(low * 4, low + middle)
    return text
