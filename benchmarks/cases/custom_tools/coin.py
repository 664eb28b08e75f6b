import random

from mcp.server.mcpserver import MCPServer

mcp = MCPServer("coin")


@mcp.tool()
def flip_coin(times: int = 1) -> list[str]:
    """Flip a coin and say heads or tails."""
    return [random.choice(["heads", "tails"]) for _ in range(times)]
