"""The user's MCP servers as a provider. The `mcp` package is imported only if there are any."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools.contract import Tool
from sonia_tui.tools.events import Notice, Servers
from sonia_tui.tools.provider import ToolProvider
from sonia_tui.tools.provider.host import house_of

if TYPE_CHECKING:
    from sonia_tui.tools.mcp.servers import McpServers


class Mcp(ToolProvider):
    _rank = 40
    _servers: "McpServers | None" = None
    _started_with: tuple[object, ...] | None = None
    _job: threading.Thread | None = None

    def start(self) -> None:
        self.reload()
        if self._servers and house_of(self.context).host.waits_for_servers:
            self._servers._wait(None)

    def reload(self) -> None:
        """Read the file again, and start its servers afresh. Does not wait for them."""
        context, old, self._servers = self.context, self._servers, None
        self._started_with = _own(context.settings)
        if old:
            old._closing.cancel()
            threading.Thread(target=old.close, name="mcp-end", daemon=True).start()
            context.emit(Servers(()))
        if not context.settings.mcp_config:
            return
        from sonia_tui.tools.mcp.servers import McpServers

        self._servers = McpServers(context.settings, context.emit)
        self._servers._ours = self._built_in
        try:
            if not context.closing.cancelled:
                self._servers._begin()
        except UsageError as error:
            context.emit(Servers((), str(error)))
            context.emit(Notice("error", str(error)))

    def soon(self, work: Callable[[], None]) -> None:
        """In order, and off the audio thread: the file or the list of tools may be long."""

        def run() -> None:
            if before:
                before.join()
            work()

        before, job = self._job, threading.Thread(target=run, name="mcp-change", daemon=True)
        job.start()
        self._job = job

    def wait(self) -> bool:
        """For servers that are starting and not yet slow. Returns whether there were any."""
        if self._job:
            self._job.join(1)
        return bool(self._servers and self._servers._wait_unless_slow())

    def reconfigure(self, settings: Settings) -> None:
        if self._servers or settings.mcp_config:
            self.soon(self._follow_settings)

    def _follow_settings(self) -> None:
        if self._started_with not in (None, _own(self.context.settings)):
            self.reload()
        elif self._servers and self.tools():
            self._servers._refresh()  # one of ours may now want its name

    def tools(self) -> Sequence[Tool]:
        return self._servers.tools() if self._servers else ()

    def summary(self, language: Language) -> str:
        return tr_in(language, "mcp.summary", count=len(self.tools())) if self.tools() else ""

    def close(self) -> None:
        if self._servers:
            self._servers.close()

    def _built_in(self) -> dict[str, bool]:
        def names(provider: ToolProvider) -> dict[str, bool]:
            tools = () if provider is self else provider.tools()
            return {tool.spec.name: provider._rank > self._rank for tool in tools if tool.offered}

        found = house_of(self.context).providers.each(names)
        return {name: gives_way for each in reversed(found) for name, gives_way in each.items()}


def _own(settings: Settings) -> tuple[object, ...]:
    return tuple(value for name, value in vars(settings).items() if name.startswith("mcp_"))
