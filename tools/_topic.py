"""What the last exchange was about, so that "the first one" or "at seven" can follow it."""

import time

from sonia_tui.tools.contract import ToolCall

SECONDS = 60


class Topic:
    def __init__(self) -> None:
        self._now: tuple[object, ToolCall | None, float] = (None, None, 0.0)

    def turn_to(self, owner: object, question: ToolCall | None = None) -> None:
        """`question` is a call that lacks the value that the user is being asked for."""
        self._now = owner, question, time.monotonic() + SECONDS

    def drop(self) -> None:
        self._now = None, None, 0.0

    @property
    def is_open(self) -> bool:
        return time.monotonic() < self._now[2]

    def is_about(self, owner: object) -> bool:
        return self._now[0] is owner and self.is_open

    @property
    def question(self) -> ToolCall | None:
        return self._now[1] if self.is_open else None

    def question_of(self, owner: object) -> ToolCall | None:
        return self._now[1] if self.is_about(owner) else None
