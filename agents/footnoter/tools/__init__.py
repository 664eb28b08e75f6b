"""Toolsets: MCP connections, and the wrappers around them."""
