"""The one way in to every tool, for every engine and front end."""

from collections.abc import Callable, Iterable, Mapping

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language
from sonia_tui.tools.contract import Announcement, Gate, ToolCall, ToolResult, ToolSpec, Turn
from sonia_tui.tools.events import Emit


class Toolbox:
    def __init__(
        self, settings: Settings, emit: Emit, announce: Callable[[Announcement], None]
    ) -> None:
        self._settings = settings

    def start(self) -> None:
        pass

    def close(self) -> None:
        pass

    def reconfigure(self, settings: Settings) -> None:
        self._settings = settings

    def specs(self) -> tuple[ToolSpec, ...]:
        return ()

    def prompt(self) -> str:
        return ""

    def instant(self, text: str, language: Language) -> tuple[ToolCall, Language] | None:
        return None

    def call(self, call: ToolCall, turn: Turn, gate: Gate | None = None) -> ToolResult:
        return ToolResult(False, f"There is no tool named {call.name}.")

    @property
    def awaiting_approval(self) -> bool:
        return False

    def announced(self, announcement: Announcement, complete: bool = True) -> None:
        pass

    def answer(self, words: str, began: float | None) -> bool:
        return False

    def decide(self, approve: bool, id: str | None) -> None:
        raise SoniaError("Nothing is waiting for approval.")

    def drop_approval(self) -> None:
        pass

    def cancel(self, id: str) -> None:
        raise SoniaError(f"There is no task {id}.")

    def skills(self) -> Mapping[str, bool]:
        return {}

    def activate_skills(self, names: Iterable[str]) -> None:
        pass
