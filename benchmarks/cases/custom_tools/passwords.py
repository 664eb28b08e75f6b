import secrets
import string

from mcp.server.mcpserver import MCPServer

mcp = MCPServer("passwords")


@mcp.tool()
def generate_password(length: int = 16, symbols: bool = True) -> str:
    """Generate a random password."""
    letters = string.ascii_letters + string.digits + "!#%+" * symbols
    return "".join(secrets.choice(letters) for _ in range(length))
