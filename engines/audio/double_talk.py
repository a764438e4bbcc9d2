"""Tells when the microphone is louder than any echo of the speaker could make it."""

from collections import deque

from sonia_tui.engines.audio.ports import AUDIBLE

# In blocks of 10 ms.
SLOWEST_ECHO = 45
LEAKS_REMEMBERED = 300
LEAKS_NEEDED = 60
HOLD = 8
MARGIN = 2.5
QUIETEST = 0.02  # RMS


class DoubleTalk:
    """It compares levels alone, so it needs no steady delay, and no time to converge."""

    def __init__(self) -> None:
        self._far: deque[float] = deque([0.0] * SLOWEST_ECHO, SLOWEST_ECHO)
        self._leaks: deque[float] = deque(maxlen=LEAKS_REMEMBERED)
        self._blocks_left = 0

    @property
    def is_present(self) -> bool:
        return self._blocks_left > 0

    def block(self, near_level: float, far_level: float) -> None:
        self._far.append(far_level)
        in_the_air = max(self._far)
        self._blocks_left = max(0, self._blocks_left - 1)
        if in_the_air < AUDIBLE:
            return
        leak = near_level / in_the_air
        if near_level > QUIETEST and leak > MARGIN * self._highest_leak():
            self._blocks_left = HOLD
        # A person soon silences the speaker, so only an echo goes on to move the estimate.
        if far_level >= AUDIBLE:
            self._leaks.append(leak)

    def _highest_leak(self) -> float:
        if len(self._leaks) < LEAKS_NEEDED:
            return float("inf")
        return sorted(self._leaks)[len(self._leaks) * 9 // 10]
