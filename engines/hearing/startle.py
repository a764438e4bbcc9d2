"""Pauses a reply at a sudden sound, some 150 ms before Silero can say whether it is speech."""

from collections import deque

QUIETEST = 0.01  # RMS
RISE = 2.0
BACKGROUND_FRAMES = 60  # so that typing or a fan startles once, and then no more
ATTACK_FRAMES = 6  # a sound's own beginning is not its background
HOLD_FRAMES = 12


class Startle:
    """Its clock is the frames heard between utterances."""

    def __init__(self) -> None:
        self._attack: deque[float] = deque()
        self._background: deque[float] = deque([0.0], maxlen=BACKGROUND_FRAMES)
        self._frames_left = 0

    @property
    def holds(self) -> bool:
        return self._frames_left > 0

    def frame(self, level: float, over_a_reply: bool) -> None:
        """`over_a_reply` is false for a sound that the reply's echo explains."""
        is_sudden = over_a_reply and level > max(QUIETEST, RISE * max(self._background))
        self._frames_left = HOLD_FRAMES if is_sudden else max(0, self._frames_left - 1)
        self._attack.append(level)
        if len(self._attack) > ATTACK_FRAMES:
            self._background.append(self._attack.popleft())

    def was_speech(self) -> None:
        self._attack.clear()
        self._frames_left = 0
