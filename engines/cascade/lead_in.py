"""The sound from before speech was noticed, which its recognition also gets."""

from collections import deque

from sonia_tui.engines.audio.ports import Audio

# In a loud or echoing room, Silero can stay unsure through a speaker's first words.
_MAY_BE_VOICE = 0.2
_BEFORE_VOICE = 16  # frames
_LONGEST = 64


class LeadIn:
    def __init__(self, usual: int) -> None:
        self.usual = usual
        self._frames: deque[tuple[Audio, bool]] = deque(maxlen=_LONGEST)

    def push(self, frame: Audio, voice_probability: float) -> None:
        self._frames.append((frame, voice_probability >= _MAY_BE_VOICE))

    def keep_last(self, count: int) -> None:
        while len(self._frames) > count:
            self._frames.popleft()

    def frames(self) -> list[Audio]:
        """The usual number, and further back for as long as there may have been a voice."""
        count = self.usual
        for back, (_, may_be_voice) in enumerate(reversed(self._frames), 1):
            if may_be_voice and back <= count:
                count = max(count, back + _BEFORE_VOICE)
        return [frame for frame, _ in self._frames][-count:]
