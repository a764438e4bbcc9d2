"""The user's MCP servers as a provider. The `mcp` package is imported only if there are any."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from sonia_tui.config.errors import UsageError
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Tool
from sonia_tui.tools.events import Notice, Servers
from sonia_tui.tools.mcp.home.house import House, HouseKeeper
from sonia_tui.tools.provider import ToolProvider

if TYPE_CHECKING:
    from sonia_tui.tools.mcp.servers import McpServers


class Mcp(ToolProvider, HouseKeeper):
    priority = -1  # so that a plug-in's tool does not take the name of a server's
    _servers: "McpServers | None" = None
    _started_with: tuple[object, ...] | None = None
    _job: threading.Thread | None = None

    def start(self) -> None:
        self.reload()
        if self.context.host.waits_for_servers:
            self.wait_for_all(None)

    def reload(self) -> None:
        """Read the file again, and start its servers afresh. Does not wait for them."""
        context, old, self._servers = self.context, self._servers, None
        self._started_with = _own(context.settings)
        if old:
            old.give_up()
            threading.Thread(target=old.close, name="mcp-end", daemon=True).start()
            context.emit(Servers(()))
        if not context.settings.mcp_config:
            return
        from sonia_tui.tools.mcp.servers import McpServers

        self._servers = McpServers(context.settings, context.emit, self._built_in)
        try:
            if not context.closing.cancelled:
                self._servers.start()
        except UsageError as error:
            context.emit(Servers((), str(error)))
            context.emit(Notice("error", str(error)))

    def reload_soon(self) -> None:
        """Returns at once."""
        self._soon(self.reload)

    def _soon(self, work: Callable[[], None]) -> None:
        """In order, and off the audio thread: the file or the list of tools may be long."""

        def run() -> None:
            if before:
                before.join()
            work()

        before, job = self._job, threading.Thread(target=run, name="mcp-change", daemon=True)
        job.start()
        self._job = job

    def wait_for_all(self, seconds: float | None) -> None:
        if self._servers:
            self._servers.wait(seconds)

    def wait(self) -> bool:
        """For servers that are starting and not yet slow. Returns whether there were any."""
        if self._job:
            self._job.join(1)
        return bool(self._servers and self._servers.wait_unless_slow())

    def reconfigure(self, settings: Settings) -> None:
        if self._servers or settings.mcp_config:
            self._soon(self._follow_settings)

    def _follow_settings(self) -> None:
        if self._started_with not in (None, _own(self.context.settings)):
            self.reload()
        elif self._servers and self.tools():
            self._servers.refresh()  # one of ours may now want its name

    def tools(self) -> Sequence[Tool]:
        return self._servers.tools() if self._servers else ()

    def house(self) -> House | None:
        houses = (each.house for each in self._servers.sources()) if self._servers else ()
        return next((each for each in houses if each and each.is_there), None)

    def summary(self, language: Language) -> str:
        return tr_in(language, "mcp.summary", count=len(self.tools())) if self.tools() else ""

    def close(self) -> None:
        if self._servers:
            self._servers.close()

    def _built_in(self) -> Mapping[str, bool]:
        return self.context.providers.offered_names(besides=self)


def _own(settings: Settings) -> tuple[object, ...]:
    return tuple(value for name, value in vars(settings).items() if name.startswith("mcp_"))
