"""Starts the configured servers, and offers the tools that the user enabled."""

import time

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Tool
from sonia_tui.tools.events import Emit
from sonia_tui.tools.mcp.config import ENABLED_TOOLS, read_config
from sonia_tui.tools.mcp.connection import Connection
from sonia_tui.tools.mcp.reminders import Reminders
from sonia_tui.tools.mcp.server_tools import ServerTools

_CLOSE_SECONDS = 0.8


class McpServers:
    def __init__(self, settings: Settings, emit: Emit) -> None:
        self._settings = settings
        self._emit = emit
        self._closing = Cancellation()
        self._connections: list[Connection] = []
        self._tools: list[Tool] = []

    def start(self) -> None:
        """Blocks until every server has listed its tools. If one fails, none is left running."""
        assert self._settings.mcp_config
        configs = read_config(self._settings.mcp_config, self._settings.mcp_server)
        self._connections = [
            Connection(config, self._settings, self._emit, self._closing)
            for config in configs
            if config.enabled != ()
        ]
        for connection in self._connections:
            connection.start()
        try:
            self._tools = [tool for each in self._connections for tool in self._enabled(each)]
        except SoniaError:
            if not self._closing.cancelled:
                self.close()
                raise

    def tools(self) -> list[Tool]:
        return self._tools

    def close(self) -> None:
        self._closing.cancel()
        deadline = time.monotonic() + _CLOSE_SECONDS
        for connection in self._connections:
            connection.join(deadline - time.monotonic())

    def _enabled(self, connection: Connection) -> list[Tool]:
        config = connection.config
        source = Reminders if config.adapter else ServerTools
        tools = source(connection, self._settings.mcp_write_policy).tools()
        offered = {tool.spec.name: tool for tool in tools}
        fields = {
            "path": self._settings.mcp_config,
            "server": config.name,
            "names": ", ".join(offered),
        }
        if config.enabled is None:
            raise UsageError(tr("mcp.choose_tools", most=ENABLED_TOOLS, **fields))
        for name in (*config.enabled, *config.read_only):
            if name not in offered:
                raise UsageError(tr("mcp.unknown_tool", tool=name, **fields))
        return [offered[name] for name in config.enabled]
