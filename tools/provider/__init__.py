"""What gives the toolbox its tools. docs/extending.md builds one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Announcement, Tool, ToolCall
from sonia_tui.tools.events import Emit
from sonia_tui.tools.schedule.entries import Clocks
from sonia_tui.tools.store import Store as Store

GROUP = "sonia_tui.tools"
_THEIRS = range(40, 51)  # the ranks of what the user has added

_Content = TypeVar("_Content")


@dataclass
class ProviderContext:
    settings: Settings  # replaced when the user changes one, so read it at each use
    emit: Emit
    announce: Callable[[Announcement], None]  # said until it was heard to its end or withdrawn
    clock: Clocks
    closing: Cancellation

    def store(
        self, name: str, parse: Callable[[Any], _Content], version: int = 1
    ) -> Store[_Content]:
        """The file `name`.json of the data folder. See `Store` for `parse`."""
        return Store(self.settings, self.emit, name, parse, version)


class ToolProvider:
    """Knows no engine. Its methods are called from several threads."""

    # Of two tools with one name, the lower rank's is kept. The higher rank understands first.
    _rank: ClassVar[int] = 50
    _ability = ""  # the name of its examples and their reader
    _kind: ClassVar[str] = "tool"
    _can_be_chosen: ClassVar[bool] = True  # for a model that only fills in

    def __init__(self, context: ProviderContext) -> None:
        self.context = context

    @classmethod
    def open(cls, context: ProviderContext) -> Self:
        return cls(context)

    def start(self) -> None:
        """Read files and start processes. Raises SoniaError, and may then be called again."""

    def tools(self) -> Sequence[Tool]:
        """Asked at every turn, so it must be quick."""
        return ()

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        """The calls that the whole of `words` asks for. Run on captions: quick, with no effects."""
        return ()

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        """As `understand`, for words that go on from a call of its own in the last few turns."""
        return ()

    def kind(self, call: ToolCall) -> str:
        """The `kind` of the request that this call of its own serves."""
        return self._kind

    def _serves(self, call: ToolCall, language: Language) -> bool:
        """False where a tool of the user's own should have a call that was meant for ours."""
        return self._rank not in _THEIRS

    def summary(self, language: Language) -> str:
        """How "I can ..." goes on, for "What can you do?". Empty while it is off."""
        return ""

    def prompt(self) -> str:
        """Added to the system prompt of a model that has tools."""
        return ""

    def cancel(self, id: str) -> str | bool | None:
        """End the task with this id, and give any words to show. False or None: not its own."""
        return None

    def announced(self, announcement: Announcement) -> None:
        """It was said to its end."""

    def reconfigure(self, settings: Settings) -> None:
        """The user changed a setting."""

    def forget(self) -> None:
        """The conversation was cleared or rewound."""

    def close(self) -> None:
        """End threads and child processes within a second."""
