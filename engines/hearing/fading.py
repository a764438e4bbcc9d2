"""Silero takes 100 to 200 ms to let go of speech, which a plain drop in level need not."""

from collections import deque

_DIED_AWAY = 0.08  # of the speech's loudness: -22 dB
# In a noisy room the level never falls that far, but it does fall to the room's own.
_NEAR_THE_FLOOR = 1.5
_LOUDEST_FLOOR = 0.25
_FLOOR_FRAMES = 48
_DECAY = 0.97  # a frame


class Fading:
    def __init__(self) -> None:
        self._loudness = 0.0
        self._levels: deque[float] = deque(maxlen=_FLOOR_FRAMES)

    def frame(self, level: float, in_speech: bool) -> None:
        self._levels.append(level)
        self._loudness = max(level, self._loudness * _DECAY) if in_speech else 0.0

    @property
    def has_died_away(self) -> bool:
        floor = min(_NEAR_THE_FLOOR * min(self._levels), _LOUDEST_FLOOR * self._loudness)
        return self._levels[-1] < max(_DIED_AWAY * self._loudness, floor)
