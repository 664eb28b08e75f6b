from mcp.server.mcpserver import MCPServer

mcp = MCPServer("loans")


@mcp.tool()
def loan_payment(principal: float, annual_rate: float, years: int) -> float:
    """Monthly payment of a loan. The rate is in percent."""
    rate = annual_rate / 1200
    return round(principal * rate / (1 - (1 + rate) ** (-12 * years)), 2)
