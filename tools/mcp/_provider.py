"""The user's MCP servers as a provider. The `mcp` package is imported only if there are any."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools.contract import Tool
from sonia_tui.tools.provider import ToolProvider

if TYPE_CHECKING:
    from sonia_tui.tools.mcp.servers import McpServers


class Mcp(ToolProvider):
    _rank = 40
    _servers: "McpServers | None" = None

    def start(self) -> None:
        self.close()  # those of a start that failed further on
        if self.context.settings.mcp_config:
            from sonia_tui.tools.mcp.servers import McpServers

            self._servers = McpServers(self.context.settings, self.context.emit)
            if not self.context.closing.cancelled:
                self._servers.start()

    def tools(self) -> Sequence[Tool]:
        return self._servers.tools() if self._servers else ()

    def summary(self, language: Language) -> str:
        return tr_in(language, "mcp.summary", count=len(self.tools())) if self.tools() else ""

    def close(self) -> None:
        if self._servers:
            self._servers.close()
