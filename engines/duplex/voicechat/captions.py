"""The user's words, from the RNN-T's pieces until they become a line."""

from sonia_tui.config.strings import tr
from sonia_tui.engines.duplex.voicechat.timeline import FRAME_MS, PAUSE_FRAMES, Heard

MAX_FRAMES = 120_000 // FRAME_MS  # longer speech goes on in another line


class Captions:
    def __init__(self) -> None:
        self._line = ""  # the utterances that have ended
        self._utterance = ""
        self.began = 0.0  # when the latest utterance did
        self._frames = 0
        self._since_skip = PAUSE_FRAMES

    @property
    def text(self) -> str:
        return " ".join((self._line + self._utterance).split())

    @property
    def utterance(self) -> str:
        """The words since the last pause."""
        return " ".join(self._utterance.split())

    @property
    def too_long(self) -> bool:
        return self._frames >= MAX_FRAMES

    def hear(self, heard: Heard, skipped: bool, now: float) -> None:
        """Audio lost in or just before an utterance is marked in words, so it approves nothing."""
        self._since_skip = 0 if skipped else self._since_skip + 1
        begins = not self._utterance and heard.has_words
        if begins:
            self.began = now
        if begins or self._utterance:
            mark = f" {tr('voicechat.skipped')} "
            lost = self._since_skip < PAUSE_FRAMES if begins else skipped
            if lost and not self._utterance.endswith(mark):
                self._utterance += mark
            self._utterance += heard.text
        elif self._line:
            self._line += heard.text  # late punctuation
        self._frames += bool(self._line or self._utterance)

    def end_utterance(self, keep: bool) -> None:
        if keep:
            self._line += self._utterance
        self._utterance = ""

    def take(self) -> str:
        text = self.text
        self._line = self._utterance = ""
        self._frames = 0
        return text
