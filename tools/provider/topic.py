"""What the last exchange was about, so that "the first one" or "at seven" can follow it."""

import time
from dataclasses import dataclass, replace

from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.events import Source

TOPIC_SECONDS = 60


@dataclass(frozen=True)
class _Exchange:
    owner: object = None
    until: float = 0
    question: ToolCall | None = None
    offer: ToolCall | None = None
    source: Source | None = None


class Topic:
    def __init__(self) -> None:
        self._last = _Exchange()

    def turn_to(self, owner: object, question: ToolCall | None = None) -> None:
        """`question` is a call that lacks the value that the user is being asked for."""
        self._last = _Exchange(owner, time.monotonic() + TOPIC_SECONDS, question)

    def propose(self, owner: object, call: ToolCall) -> None:
        """The user is being asked whether to make this call."""
        self._last = _Exchange(owner, time.monotonic() + TOPIC_SECONDS, offer=call)

    def cite(self, source: Source) -> None:
        self._last = replace(self._last, source=source)

    def drop(self) -> None:
        self._last = _Exchange()

    @property
    def is_open(self) -> bool:
        return time.monotonic() < self._last.until

    @property
    def is_asking(self) -> bool:
        """A reminder's label is welcome, but was not asked for."""
        question = self.question
        return bool(self.offer or (question and question.arguments.get("wanted") != "label"))

    def is_about(self, owner: object) -> bool:
        return self._last.owner is owner and self.is_open

    @property
    def question(self) -> ToolCall | None:
        return self._last.question if self.is_open else None

    @property
    def offer(self) -> ToolCall | None:
        return self._last.offer if self.is_open else None

    @property
    def source(self) -> Source | None:
        """Of the last turn's answer, even while that is still being said."""
        return self._last.source if self.is_open else None

    def question_of(self, owner: object) -> ToolCall | None:
        return self._last.question if self.is_about(owner) else None
