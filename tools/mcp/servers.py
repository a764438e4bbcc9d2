"""Starts the configured servers, and keeps the tools of those that have answered."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Tool
from sonia_tui.tools.events import Emit, Notice, Servers, ServerState
from sonia_tui.tools.mcp.config import Contents, contents_of
from sonia_tui.tools.mcp.connection import Connection
from sonia_tui.tools.mcp.names import names_for
from sonia_tui.tools.mcp.reminders import Reminders
from sonia_tui.tools.mcp.server_tools import ServerTools

_CLOSE_SECONDS = 0.8
_SLOW_SECONDS = 10.0
_NAMES_SHOWN = 40


class McpServers:
    """A server that fails costs only its own tools, and a warning says why."""

    def __init__(
        self, settings: Settings, emit: Emit, ours: Callable[[], Mapping[str, bool]]
    ) -> None:
        """`ours` gives the built-in tools, and whether each gives way to one in `enabledTools`."""
        self._settings = settings
        self._emit = emit
        self._closing = Cancellation()
        self._ours = ours
        self._changed = threading.Condition()
        self._contents = Contents()
        self._sources: dict[Connection, Reminders | ServerTools] = {}
        self._tools: list[Tool] = []
        self._shown: Servers | None = None
        self._warned: set[str] = set()
        self._slow_at = 0.0

    def tools(self) -> list[Tool]:
        return self._tools

    def sources(self) -> list[Reminders | ServerTools]:
        return list(self._sources.values())

    def give_up(self) -> None:
        """From now on it tells of nothing, while `close` may take a moment."""
        self._closing.cancel()

    def close(self) -> None:
        self.give_up()
        with self._changed:
            self._changed.notify_all()
        deadline = time.monotonic() + _CLOSE_SECONDS
        for connection in self._sources:
            connection.join(deadline - time.monotonic())

    def start(self) -> None:
        """Raises UsageError if the file cannot be used."""
        settings = self._settings
        assert settings.mcp_config
        self._contents = contents_of(settings.mcp_config, settings.mcp_server)
        for problem in (*self._contents.wrong.values(), *self._contents.slips):
            self._warn(problem)
        sources: dict[Connection, Reminders | ServerTools] = {}
        for config in self._contents.servers:
            if config.enabled == ():
                self._contents.off.append(config.name)
                continue
            connection = Connection(config, settings, self._emit, self._closing, self.refresh)
            source = Reminders if config.adapter else ServerTools
            sources[connection] = source(connection, settings.mcp_write_policy)
        self._sources, self._slow_at = sources, time.monotonic() + _SLOW_SECONDS
        self.refresh()
        for connection in sources:
            connection.start()
        threading.Thread(target=self._name_the_slow, name="mcp-slow", daemon=True).start()

    def wait(self, seconds: float | None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closing.cancelled or not self._starting(), seconds)

    def wait_unless_slow(self) -> bool:
        """Whether there was any to wait for."""
        seconds = self._slow_at - time.monotonic()
        if is_waited_for := seconds > 0 and bool(self._starting()):
            self.wait(seconds)
        return is_waited_for

    def _starting(self) -> list[str]:
        states = self._shown.servers if self._shown else ()
        return [each.name for each in states if each.state == "starting"]

    def _name_the_slow(self) -> None:
        self.wait(_SLOW_SECONDS)
        for name in self._starting():
            self._warn(tr("mcp.slow", server=name))

    def refresh(self) -> None:
        with self._changed:
            if self._closing.cancelled:
                return
            # Read first, and once: a server that answers meanwhile must not be ready with no tools.
            standing = {each: each.standing() for each in self._sources}
            found = {each: self._enabled(each) for each in self._sources}
            named = iter(self._named(found))
            found = {each: [next(named) for _ in tools] for each, tools in found.items()}
            self._tools = [tool for tools in found.values() for tool in tools]
            states = [_with_tools(standing[each], tools) for each, tools in found.items()]
            states += [ServerState(n, "failed", why) for n, why in self._contents.wrong.items()]
            states += [ServerState(name, "off") for name in self._contents.off]
            if (shown := Servers(tuple(states))) != self._shown:
                self._shown = shown
                self._emit(shown)
            self._changed.notify_all()

    def _named(self, found: Mapping[Connection, list[Tool]]) -> list[Tool]:
        ours, tools = self._ours(), [(c.config, t) for c, each in found.items() for t in each]
        taken = {
            (config.name, name)
            for config, tool in tools
            if (name := tool.spec.name) in ours and not (ours[name] and config.enabled)
        }
        names = names_for([(config.name, tool.spec.name) for config, tool in tools], taken, ours)
        return [
            replace(tool, spec=replace(tool.spec, name=name))
            for (_, tool), name in zip(tools, names, strict=True)
        ]

    def _enabled(self, connection: Connection) -> list[Tool]:
        config = connection.config
        if not connection.has_listed:
            return []
        try:
            offered = {tool.spec.name: tool for tool in self._sources[connection].tools()}
        except UsageError as error:
            self._warn(str(error))
            return []
        fields = {"path": self._settings.mcp_config, "server": config.name}
        for name in (*(config.enabled or ()), *config.read_only):
            if name not in offered:
                names = ", ".join(list(offered)[:_NAMES_SHOWN])
                self._warn(tr("mcp.unknown_tool", tool=name, names=names, **fields))
        wanted = [name for name in config.enabled or offered if name not in config.disabled_tools]
        if len(wanted) > limits.MCP_TOOLS:
            self._warn(tr("mcp.too_many_tools", most=limits.MCP_TOOLS, **fields))
        return [offered[name] for name in wanted[: limits.MCP_TOOLS] if name in offered]

    def _warn(self, text: str) -> None:
        if text not in self._warned and not self._closing.cancelled:
            self._warned.add(text)
            self._emit(Notice("warning", text))


def _with_tools(state: ServerState, tools: list[Tool]) -> ServerState:
    unasked = tuple(tool.spec.name for tool in tools if tool.risk == "read")
    return replace(state, tools=tuple(tool.spec.name for tool in tools), read_only=unasked)
