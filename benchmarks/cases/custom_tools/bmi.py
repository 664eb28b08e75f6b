from mcp.server.mcpserver import MCPServer

mcp = MCPServer("bmi")


@mcp.tool()
def bmi(weight_kg: float, height_m: float) -> float:
    """Calculate body mass index."""
    return round(weight_kg / height_m**2, 1)
