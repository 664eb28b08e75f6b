import random

from mcp.server.mcpserver import MCPServer

mcp = MCPServer("dice")


@mcp.tool()
def roll_dice(sides: int = 6, count: int = 1) -> str:
    """Roll dice and return the results."""
    return f"Rolled {[random.randint(1, sides) for _ in range(count)]}"
