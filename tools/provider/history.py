"""The changes of the last turns, each with the way to take it back."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from sonia_tui.config.languages import Language
from sonia_tui.tools.contract import ToolCall, Turn

TURNS_KEPT = 20


@dataclass(frozen=True)
class Change:
    call: ToolCall
    undo: Callable[[Language], str] | None  # None if it cannot be taken back


class History:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turns: deque[list[Change]] = deque(maxlen=TURNS_KEPT)
        self._turn: Turn | None = None
        self.is_fresh = False  # the user's last turn made the last change

    def __bool__(self) -> bool:
        return bool(self._turns)

    def record(self, turn: Turn, change: Change) -> None:
        with self._lock:
            if turn is not self._turn or not self._turns:
                self._turns.append([])
            self._turns[-1].append(change)
            self._turn, self.is_fresh = turn, True

    def undo_last(self, undo: Callable[[Change], str]) -> list[str]:
        """What was said of each change of the last turn. One that raises stays, for another try."""
        words: list[str] = []
        with self._lock:
            self._turn = None
            while self._turns and not words:
                while changes := self._turns[-1]:
                    words += filter(None, [undo(changes[-1])])
                    changes.pop()
                self._turns.pop()
        return words

    def clear(self) -> None:
        with self._lock:
            self._turns.clear()
            self._turn, self.is_fresh = None, False
