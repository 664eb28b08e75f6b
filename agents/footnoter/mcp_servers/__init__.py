"""The MCP servers that come with Footnoter."""
