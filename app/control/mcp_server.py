"""`sonia-tui mcp serve`: the running app's voice, ears and timers as MCP tools, over stdio."""

import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from sonia_tui.app.control.client import Client, NoApp, checked_text
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import inert


def serve(folder: Path) -> int:
    """An agent may start before the app does, so with none it says so and still serves."""
    was_reached = False

    def reach() -> Client:
        nonlocal was_reached
        client, was_reached = Client(folder), True
        return client

    async def request(context: Context, action: str, **fields: Any) -> str:
        greeting = context.session.client_params
        source = greeting.client_info.name if greeting else ""
        try:
            if "text" in fields:
                checked_text(fields["text"])
            client = reach()
            try:
                work = partial(client.request, action, source, **fields)
                return str(await anyio.to_thread.run_sync(work, abandon_on_cancel=True))
            finally:
                client.hang_up()
        except SoniaError as refusal:
            raise ToolError(str(refusal)) from None

    server = MCPServer("sonia", version=version("sonia-tui"), log_level="CRITICAL")
    tool = partial(server.tool, structured_output=False)

    @tool()
    async def say(text: str, context: Context) -> str:
        """Speak a sentence or two aloud to the user, at the next gap in their conversation."""
        await request(context, "say", text=text)
        return "It will be said."

    @tool()
    async def listen(context: Context, timeout_seconds: float = 30) -> str:
        """Get the next thing that the user says, as text. To ask a question, call say first."""
        return await request(context, "listen", seconds=timeout_seconds)

    @tool()
    async def set_timer(seconds: int, context: Context, label: str = "") -> str:
        """Start a timer that rings on the user's speakers."""
        return await request(context, "set_timer", arguments={"seconds": seconds, "label": label})

    @tool(annotations=ToolAnnotations(read_only_hint=True))
    async def list_timers(context: Context) -> str:
        """The time left on the user's timers."""
        return await request(context, "list_timers", arguments={})

    @tool()
    async def cancel_timer(label: str, context: Context) -> str:
        """Cancel a timer by its label or length, or "first" or "last"."""
        return await request(context, "cancel_timer", arguments={"label": label})

    try:
        reach().hang_up()
    except NoApp as absence:
        print(f"sonia-tui: {inert(str(absence))}", file=sys.stderr, flush=True)
    server.run()
    return 0 if was_reached else 1
