"""The message line's help: completing a /command, and recalling earlier lines."""

from sonia_tui.app.tui.history import History
from sonia_tui.app.tui.keymap import USAGE
from sonia_tui.widgets.completions import Completions
from sonia_tui.widgets.prompt import Prompt


class Typing:
    def __init__(self, message: Prompt) -> None:
        self.completions = Completions(USAGE)
        self.history = History()
        self._message = message
        message.takes_enter = lambda: self.completions.was_steered and self.press("tab")

    def changed(self) -> None:
        line = self._message.value
        self.completions.follow("" if self.history.is_showing(line) else line)

    def press(self, key: str) -> bool:
        """Whether the key was used."""
        completions, message = self.completions, self._message
        if completions.display and key in ("up", "down"):
            completions.step(-1 if key == "up" else 1)
        elif completions.display and key == "tab":
            message.offer(completions.chosen)
            completions.follow("")
        elif self.history and key in ("up", "down"):
            message.offer(self.history.recall(1 if key == "up" else -1, message.value))
        else:
            return False
        return True
