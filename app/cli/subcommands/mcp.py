"""`sonia-tui mcp list|check`: starts the servers, and tells each one's state and tools."""

import textwrap
from collections.abc import Sequence
from contextlib import closing

from sonia_tui.config.errors import UsageError
from sonia_tui.config.safe_text import exact, inert
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Event, Notice, Servers, ServerState
from sonia_tui.tools.contract import ToolSpec
from sonia_tui.tools.defining import brief
from sonia_tui.tools.toolbox import Toolbox

_MARKS = {"ready": "✓", "failed": "✗", "starting": "✗", "signed_out": "!", "off": "–"}


def run(settings: Settings, action: str) -> int:
    """`check` fails if anything is wrong. `list` describes each tool."""
    if not settings.mcp_config:
        raise UsageError(tr("mcp.no_file"))
    servers, seen, tools = started_servers(settings)
    for server in servers:
        print(f"{_MARKS[server.state]} {exact(server.name)}: {state_of(server, settings)}")
        names = [name + "*" * (name in server.read_only) for name in server.tools]
        if action == "list":
            for name, tool in zip(names, server.tools, strict=True):
                print(f"    {name}  {inert(brief(tools[tool].description, 80))}".rstrip())
        elif names:
            lines = textwrap.fill(", ".join(names), 76, break_on_hyphens=False)
            print(textwrap.indent(lines, "    "))
    if any(server.tools for server in servers):
        print(tr("mcp.legend"))
    about_the_file = (e.text for e in seen if isinstance(e, Notice) and e.level == "warning")
    details = {server.detail for server in servers}
    start = str(settings.mcp_config)
    warnings = [text for text in about_the_file if text.startswith(start) and text not in details]
    for warning in warnings:
        print(f"! {inert(warning)}")
    is_well = not warnings and all(server.state in ("ready", "off") for server in servers)
    return 0 if is_well or action == "list" else 1


def started_servers(
    settings: Settings,
) -> tuple[Sequence[ServerState], list[Event], dict[str, ToolSpec]]:
    """How each came up, with the events and the tools of that. They are then ended again."""
    events: list[Event] = []
    with closing(Toolbox(settings, events.append, lambda _: None).servers) as provider:
        provider.reload()
        provider.wait_for_all(settings.mcp_timeout_seconds)
        seen, tools = list(events), {tool.spec.name: tool.spec for tool in provider.tools()}
    found = [event for event in seen if isinstance(event, Servers)][-1]
    if found.problem:
        raise UsageError(found.problem)
    return found.servers, seen, tools


def state_of(server: ServerState, settings: Settings) -> str:
    if server.state == "starting":
        return tr("mcp.silent", seconds=settings.mcp_timeout_seconds)
    state = tr(f"mcp.state_{server.state}", count=len(server.tools))
    return inert(f"{state}. {server.detail}" if server.detail else state)
