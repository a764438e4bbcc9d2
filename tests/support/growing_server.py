"""A server on the Python SDK that gains a tool when asked to. With PORT it serves HTTP."""

import os
import sys

from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer


async def _refuse_the_old_greeting(context, call_next):
    if context.method == "initialize":
        raise MCPError(-32601, "Method not found")
    return await call_next(context)


def _main():
    is_modern_only = "--modern-only" in sys.argv
    server = MCPServer("growing", middleware=[_refuse_the_old_greeting] * is_modern_only)

    @server.tool()
    async def grow(context: Context) -> str:
        server.add_tool(lambda: "here", name="sprout")
        await context.notify_tools_changed()
        return "grown"

    if port := os.environ.get("PORT"):
        server.run("streamable-http", host="127.0.0.1", port=int(port))
    else:
        server.run()


if __name__ == "__main__":
    _main()
