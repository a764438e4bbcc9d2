"""Saved model states, so that a rewind changes what a duplex model remembers."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from sonia_tui.config.strings import tr
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Emit, Notice

State = TypeVar("State")


@dataclass(frozen=True)
class _Saved(Generic[State]):
    state: State
    size: int
    # An undo can put lines back in front of this one, which the state never heard.
    position: int


class Checkpoints(Generic[State]):
    """Keeps the newest states that fit in `budget_bytes`."""

    def __init__(self, conversation: Conversation, emit: Emit, budget_bytes: int) -> None:
        self._conversation = conversation
        self._emit = emit
        self._budget = budget_bytes
        self._saved: dict[int, _Saved[State]] = {}

    @property
    def size(self) -> int:
        return sum(saved.size for saved in self._saved.values())

    def report_restart(self) -> None:
        """Call once loaded: a new model has not heard the lines that are already shown."""
        if self._conversation.entries:
            self._emit(Notice("info", tr("duplex.restarted")))

    def save(self, state: State, size: int) -> None:
        """Keep `state`, which takes `size` bytes, for the line that was just added."""
        if size > self._budget:
            return
        entries = self._conversation.log
        self._saved[entries[-1].id] = _Saved(state, size, len(entries) - 1)
        while self.size > self._budget:
            del self._saved[next(iter(self._saved))]

    def recall(self) -> State | None:
        """The state to go on from, now that the conversation has changed. None: start afresh.

        If the last line has none, this says so and gives the nearest earlier one, so the model
        never remembers a line that was removed.
        """
        entries = self._conversation.entries
        if not entries:
            return None
        wanted = entries[-1].id
        for index in reversed(range(len(entries))):
            found = entries[index].id
            saved = self._saved.get(found)
            if saved and saved.position == index:
                if found != wanted:
                    text = tr("duplex.restored_earlier", checkpoint=wanted, earlier=found)
                    self._emit(Notice("warning", text))
                return saved.state
        self._emit(Notice("warning", tr("duplex.not_restored", checkpoint=wanted)))
        return None
