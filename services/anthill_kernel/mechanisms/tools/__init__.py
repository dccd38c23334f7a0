"""The MCP tools that ants may use."""
