"""What the toolbox asks of the program that runs it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.tools.contract import Announcement, Request, ToolCall, ToolResult, Turn
from sonia_tui.tools.events import Source
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.comprehension import Comprehension

Microphone = Literal["open", "closed", "absent"]


class Host:
    """What runs the toolbox, and outlives any engine. This one stands in where nothing does."""

    classifier: Classifier | None = None
    comprehension: Comprehension | None = None
    has_speed = True  # a speech model keeps its own pace
    waits_for_servers = True  # the toolbox's start does, so that its tools are all there

    def committed(self, request: Request) -> None:
        """It is the request of the user's turn that the engine is about to emit."""

    def began(self, call: ToolCall, turn: Turn) -> Callable[[ToolResult], None]:
        """A call begins. Returns what is to be given its result."""
        return lambda result: None

    def keep(self, call: ToolCall, result: ToolResult) -> None:
        """Put in the conversation the result of a call that outlasted its turn."""

    def announced(self, announcement: Announcement, complete: bool) -> None:
        """An engine said it, or was cut short."""

    def dismiss(self) -> None:
        """The user does not want to hear again what was cut short."""

    def forget(self) -> None:
        """The conversation was cleared or rewound."""

    def is_the_users_turn(self) -> bool:
        """False while another program's words are being answered."""
        return True

    def change_settings(self, changes: Mapping[str, object]) -> None:
        raise SoniaError(tr("toolbox.cannot"))

    def doze(self) -> None:
        """The user has sent her to sleep, so the next speech needs her name at once."""

    def microphone(self) -> Microphone:
        return "absent"

    def mute(self, muted: bool) -> None:
        """As the user's key does."""

    def last_words(self) -> str:
        return ""

    def last_source(self) -> Source | None:
        """What her last reply before this turn rested on. An announcement is no reply."""
        return None

    def recent_tools(self) -> Sequence[str]:
        """The names of the calls that succeeded in the last few turns."""
        return ()
