"""The line that messages are typed in. It completes a /command, and recalls earlier lines."""

from collections import deque
from collections.abc import Iterable

from textual.suggester import SuggestFromList

from sonia_tui.app.tui.keymap import USAGE
from sonia_tui.widgets.completions import Completions
from sonia_tui.widgets.prompt import Prompt

_KEPT = 500


class History:
    """What was typed or said before, for the up arrow."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=_KEPT)
        self._back = 0  # how many lines ago the one on show is
        self._draft = ""

    def __bool__(self) -> bool:
        return bool(self._lines)

    def reset(self, lines: Iterable[str]) -> None:
        self._lines.clear()
        self._back = 0
        for line in list(lines)[-_KEPT:]:
            self.add(line)

    def add(self, line: str) -> None:
        line = " ".join(line.splitlines())
        if not self._lines or self._lines[-1] != line:
            self._lines.append(line)
            self._back = min(self._back + bool(self._back), len(self._lines))

    def submitted(self, line: str) -> None:
        self._back = 0
        self.add(line)

    def recall(self, step: int, shown: str) -> str:
        """One line further back, or with -1 forward. Past the newest is what was being typed."""
        if not self._back:
            self._draft = shown
        self._back = min(max(self._back + step, 0), len(self._lines))
        return self._lines[-self._back] if self._back else self._draft

    def is_showing(self, line: str) -> bool:
        return bool(self._back) and self._lines[-self._back] == line


class MessageLine(Prompt):
    def __init__(self) -> None:
        suggester = SuggestFromList([f"/{name}" for name in USAGE])
        super().__init__(id="message", suggester=suggester, boxed=True)
        self.completions = Completions(USAGE)
        self.history = History()

    def enter(self) -> None:
        if not (self.completions.was_steered and self.press("tab")):
            super().enter()
            self.clear()

    def on_input_changed(self) -> None:
        self.completions.follow("" if self.history.is_showing(self.value) else self.value)

    def press(self, key: str) -> bool:
        """Whether the key was used."""
        if self.completions.display and key in ("up", "down"):
            self.completions.step(-1 if key == "up" else 1)
        elif self.completions.display and key == "tab":
            self.offer(self.completions.chosen)
            self.completions.follow("")
        elif self.history and key in ("up", "down"):
            self.offer(self.history.recall(1 if key == "up" else -1, self.value))
        else:
            return False
        return True
