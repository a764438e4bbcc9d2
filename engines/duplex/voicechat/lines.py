"""Adds lines to the conversation, each with the model's memory at that point."""

from typing import TYPE_CHECKING

from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import last_user_line, new_turn
from sonia_tui.engines.duplex.checkpoints import Checkpoints
from sonia_tui.engines.events import Line
from sonia_tui.tools.contract import Turn

if TYPE_CHECKING:
    from sonia_tui.engines.duplex.voicechat.language import LanguageStream, Memory

CHECKPOINT_BYTES = 1_500_000_000


class Lines:
    def __init__(self, context: EngineContext, language: "LanguageStream") -> None:
        self._context = context
        self._language = language
        self._checkpoints: Checkpoints[Memory] = Checkpoints(
            context.conversation, context.emit, CHECKPOINT_BYTES
        )
        self._held: Memory | None = None
        self._checkpoints.report_restart()

    def hold(self) -> None:
        """A reply or call begins. Until `release`, new lines get the memory from before it."""
        self._held = self._language.save()

    def release(self) -> None:
        self._held = None

    def take_back(self) -> None:
        """Make the model forget all since `hold`."""
        if self._held:
            self._language.restore(self._held)
        self.release()

    def add(self, line: Line) -> None:
        self._context.emit(line)
        self.save()

    def save(self) -> None:
        memory = self._held or self._language.save()
        self._checkpoints.save(memory, memory.size)

    def recall(self) -> "Memory | None":
        """For the conversation as it now stands. None: start afresh."""
        self.release()
        return self._checkpoints.recall()

    def request(self) -> Turn:
        """The user's last line, as what a tool call answers to."""
        entries = self._context.conversation.recent
        at = last_user_line(entries)
        is_said = entries and entries[at].message["role"] == "user"
        return new_turn(entries[at].message["content"] if is_said else "", "en", entries[:at])
