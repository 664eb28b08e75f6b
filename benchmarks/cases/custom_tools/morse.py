from mcp.server.mcpserver import MCPServer

mcp = MCPServer("morse")


@mcp.tool()
def to_morse(message: str) -> str:
    """Encode a message as Morse code."""
    tree = "  etianmsurwdkgohvf l pjbxcyzq"
    codes = (f"{tree.index(c):b}"[1:] for c in message.lower() if c.isalpha() and c in tree)
    return " ".join(codes).replace("0", ".").replace("1", "-")
