"""Takes the speaker's sound back out of the microphone's, with WebRTC's canceller."""

from collections import deque
from itertools import islice

import numpy as np
import soxr
from pywebrtc_audio import AudioProcessor

from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms

MAX_WAITING_BLOCKS = 200
# In blocks of 10 ms.
PROBE = 20
PATIENCE = 50
RESTS_AFTER = 300
FLUSH = 10
SLOWEST_ECHO = 45
LEAKS_REMEMBERED = 300
LEAKS_NEEDED = 60
HOLD = 8
LOUD = 0.05  # RMS
NEGLIGIBLE_LEAK = 0.05
MARGIN = 2.5
QUIETEST = 0.02  # RMS


class EchoPath:
    """Whether the speaker reaches the microphone, which with headphones it does not.

    The canceller then has nothing to learn from, stays wary, and mutes most of an interruption.
    """

    def __init__(self) -> None:
        self._far: deque[float] = deque([0.0] * (PROBE + SLOWEST_ECHO), PROBE + SLOWEST_ECHO)
        self._near: deque[float] = deque(maxlen=PROBE + SLOWEST_ECHO)
        self._trust = 0

    @property
    def is_absent(self) -> bool:
        return self._trust > 0

    def block(self, near_level: float, far_level: float) -> None:
        self._near.append(near_level)
        self._far.append(far_level)
        probe = max(islice(self._far, PROBE))
        if probe >= LOUD and max(self._near) < NEGLIGIBLE_LEAK * probe:
            self._trust = PATIENCE
        elif far_level >= AUDIBLE and near_level >= NEGLIGIBLE_LEAK * max(self._far):
            # A person soon silences the speaker. An echo goes on.
            self._trust = max(0, self._trust - 1)


class DoubleTalk:
    """Tells when the microphone is louder than any echo of the speaker could make it.

    It compares levels alone, so it needs no steady delay, and no time to converge.
    """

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


class EchoCanceller:
    """`played` is called by the speaker's thread, and `clean` by the microphone's."""

    def __init__(self, rate: int, speaker_rate: int) -> None:
        self._rate = rate
        self._block = rate // 100  # the canceller takes 10 ms at a time
        self._processor = AudioProcessor(rate, echo_cancellation=True)
        self._resampler = soxr.ResampleStream(speaker_rate, rate, 1, quality="QQ")
        self._path = EchoPath()
        self._double_talk = DoubleTalk()
        self._silent_blocks = 0  # of the speaker
        self._played: deque[Audio] = deque(maxlen=MAX_WAITING_BLOCKS)
        self._far: Audio = np.zeros(0, np.float32)
        self._near: Audio = np.zeros(0, np.float32)

    def played(self, samples: Audio) -> None:
        self._played.append(samples)

    def clean(self, samples: Audio, delay_s: float) -> Audio:
        """The whole 10 ms blocks so far. `delay_s` is from the player to here, by the air."""
        while self._played:
            self._far = np.append(self._far, self._resampler.resample_chunk(self._played.popleft()))
        near = np.concatenate([self._near, samples])
        count = len(near) // self._block * self._block
        near, self._near = near[:count], near[count:]
        if not count:
            return near
        far = self._take_far(count, delay_s)
        rested = self._silent_blocks - RESTS_AFTER
        self._silent_blocks = 0 if far.any() else self._silent_blocks + count // self._block
        if rested >= 0 and self._silent_blocks:  # it would be two fifths of an idle app's work
            if rested < FLUSH:  # or the last sound that it took would come out when it wakes
                self._processor.process(far, far)
            return near
        self._processor.stream_delay_ms = min(500, round(delay_s * 1000))
        cleaned = self._processor.process(near, far)  # with headphones too, so that it is ready
        for blocks in zip(near.reshape(-1, self._block), far.reshape(-1, self._block), strict=True):
            near_level, far_level = map(rms, blocks)
            self._path.block(near_level, far_level)
            self._double_talk.block(near_level, far_level)
        # The canceller mutes a person who talks over the echo, for as long as half a second.
        return near if self._path.is_absent or self._double_talk.is_present else cleaned

    def _take_far(self, count: int, delay_s: float) -> Audio:
        # A reference that waits longer than the echo takes to come back cancels nothing.
        if len(self._far) - count > max(delay_s, 0.06) * self._rate:
            self._far = self._far[-count:]
        far, self._far = self._far[:count], self._far[count:]
        return far if len(far) == count else np.pad(far, (count - len(far), 0))
