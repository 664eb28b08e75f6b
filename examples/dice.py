"""A custom tool. docs/custom-tools.md shows how to register it."""

import random

from mcp.server.fastmcp import FastMCP

mcp = FastMCP("dice")


@mcp.tool()
def roll_dice(sides: int = 6) -> str:
    """Roll a die with the given number of sides."""
    return f"Rolled {random.randint(1, sides)} on a {sides}-sided die."


if __name__ == "__main__":
    mcp.run()
