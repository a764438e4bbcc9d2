"""What the user says while a tool call has the language model."""

from collections import deque
from typing import Any

from sonia_tui.engines.duplex.voicechat.timeline import FRAME_MS, Heard

LEAD_FRAMES = 8  # the RNN-T names a word some frames after it begins
TRAIL_FRAMES = 16
MAX_FRAMES = 120_000 // FRAME_MS  # the model must catch up on all of them


class Backlog:
    """Keeps the frames of speech and those around it. Long silences are left out."""

    def __init__(self) -> None:
        self.dropped = 0
        self._kept: list[Any] = []
        self._lead: deque[Any] = deque(maxlen=LEAD_FRAMES)
        self._trail_left = 0

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, heard: Heard) -> None:
        self._lead.append(heard.embedding)
        if heard.blank and not self._trail_left:
            return
        self._trail_left = self._trail_left - 1 if heard.blank else TRAIL_FRAMES
        self._kept += self._lead
        self._lead.clear()
        self.dropped += max(0, len(self._kept) - MAX_FRAMES)
        del self._kept[:-MAX_FRAMES]

    def take(self, count: int) -> list[Any]:
        """The oldest embeddings."""
        taken, self._kept = self._kept[:count], self._kept[count:]
        return taken

    def forget_from(self, length: int) -> None:
        """Leave out all but the first `length` frames."""
        del self._kept[length:]
        self._trail_left = 0
