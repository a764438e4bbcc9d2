"""The fixed words that wait to be put in the model's mouth."""

from collections import deque

from sonia_tui.config.languages import Language
from sonia_tui.engines.duplex.voicechat.mouth import Mouth
from sonia_tui.engines.duplex.voicechat.reply import Reply
from sonia_tui.engines.duplex.voicechat.timeline import FRAME_MS
from sonia_tui.tools.contract import Announcement

_RING_WAITS_FRAMES = 3000 // FRAME_MS
_BETWEEN_CHIMES_FRAMES = 8000 // FRAME_MS


class Scripts:
    def __init__(self, mouth: Mouth) -> None:
        self.announcements: deque[Announcement] = deque()  # at most one for each task
        self.outcome = ""
        self._mouth = mouth
        self._ring_waited_frames = self._frames_to_chime = 0

    def tell(self, outcome: str, language: Language = "en") -> None:
        self.outcome = f"{self.outcome} {outcome}".strip()

    def drop_withdrawn(self) -> None:
        for announcement in [each for each in self.announcements if each.withdrawn.cancelled]:
            self.announcements.remove(announcement)

    def take(self, is_asking: bool) -> Reply | None:
        """No other words may come between a question and its answer."""
        first = max(self.announcements, key=lambda each: each.urgency, default=None)
        if is_asking and not (first and first.kind == "question"):
            self._chime(bool(first and first.kind == "ring"))
            return None
        if self.outcome and not is_asking:
            outcome, self.outcome = self.outcome, ""
            return self._mouth.script(outcome)
        if not first:
            return None
        self.announcements.remove(first)
        return self._mouth.script(first.text, first)

    def has_kept_a_ring_waiting(self, reply: Reply) -> bool:
        """Call it each frame. The model cannot pause, so its reply must then end."""
        rings = (each for each in self.announcements if each.kind == "ring")
        waits = not reply.scripted and any(not ring.withdrawn.cancelled for ring in rings)
        self._ring_waited_frames = self._ring_waited_frames + 1 if waits else 0
        return self._ring_waited_frames > _RING_WAITS_FRAMES

    def _chime(self, is_ringing: bool) -> None:
        self._frames_to_chime = self._frames_to_chime - 1 if is_ringing else 0
        if self._frames_to_chime < 0:
            self._frames_to_chime = _BETWEEN_CHIMES_FRAMES
            self._mouth.chime()
