"""Users' own MCP scripts, which run in the sandbox."""
