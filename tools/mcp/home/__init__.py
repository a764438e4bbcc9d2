"""Home Assistant, known by the tools of its MCP server. docs/home.md is its manual."""
