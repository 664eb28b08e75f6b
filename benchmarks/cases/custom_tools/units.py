from mcp.server.mcpserver import MCPServer

mcp = MCPServer("units")


@mcp.tool()
def convert_units(value: float, from_unit: str, to_unit: str) -> str:
    """Convert a length, weight or temperature from one unit to another."""
    sizes = {"km": 1000, "kilom": 1000, "mi": 1609.344, "cm": 0.01, "in": 0.0254, "kg": 1, "pound": 0.4536}
    old, new = (next(v for k, v in sizes.items() if unit.startswith(k)) for unit in (from_unit, to_unit))
    return f"{value * old / new:.2f} {to_unit}"
