"""One Home Assistant: its devices as last seen, and its tools by the name of their intent."""

import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sonia_tui.tools.contract import Arguments
from sonia_tui.tools.mcp.home.devices import Device, devices_in
from sonia_tui.tools.mcp.replies import Reply

if TYPE_CHECKING:
    from sonia_tui.tools.mcp.connection import Connection

LIVE_CONTEXT = "GetLiveContext"
_FRESH_SECONDS = 3.0
_FIRST_WAIT_SECONDS, _WAIT_SECONDS = 3.0, 0.5


def intent_of(tool: str) -> str:
    """Newer versions put the integration in front, as in "intent__HassTurnOn"."""
    return tool.rpartition("__")[2]


class House:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        self.server = connection.config.name
        self.devices: Sequence[Device] = ()
        self._lock = threading.Lock()
        self._looking: threading.Thread | None = None
        self._began = self._patience = 0.0

    @property
    def is_there(self) -> bool:
        """Whether the server is Home Assistant at all."""
        offered = self._connection.offered() if self._connection.has_listed else ()
        return LIVE_CONTEXT in map(intent_of, offered)

    def tool_for(self, intent: str) -> str | None:
        """None if the server lacks it, or the user's file leaves it out."""
        config = self._connection.config
        names = (name for name in self._connection.offered() if intent_of(name) == intent)
        allowed = (name for name in names if name in (config.enabled or [name]))
        return next((name for name in allowed if name not in config.disabled_tools), None)

    def is_destructive(self, intent: str) -> bool:
        return self.tool_for(intent) in self._connection.destructive

    def call(self, intent: str, arguments: Arguments) -> Reply:
        tool = self.tool_for(intent)
        return self._connection.call(tool, arguments) if tool else Reply("unsent")

    def look(self) -> Sequence[Device] | None:
        """The devices as they are now. None if the server does not say."""
        reply = self.call(LIVE_CONTEXT, {})
        if (found := devices_in(reply.text)) is not None:
            self.devices = found
        return found

    def renew(self, waits: bool) -> None:
        """Fetches `devices` if they are stale. It waits only a moment for a slow server."""
        with self._lock:
            is_stale = time.monotonic() > self._began + _FRESH_SECONDS
            if not self._looking or (is_stale and not self._looking.is_alive()):
                self._patience = _WAIT_SECONDS if self._looking else _FIRST_WAIT_SECONDS
                self._began = time.monotonic()
                self._looking = threading.Thread(target=self.look, name="home", daemon=True)
                self._looking.start()
            looking, until = self._looking, self._began + self._patience
        looking.join(max(0, until - time.monotonic()) if waits else 0)


class HouseKeeper:
    """The provider that has the servers."""

    def house(self) -> House | None:
        """The first of them that is Home Assistant."""
        raise NotImplementedError
