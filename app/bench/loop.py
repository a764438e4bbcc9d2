"""A microphone and a speaker with no hardware, which keep real time as devices do."""

import threading
import time
from collections.abc import Callable

import numpy as np

from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms
from sonia_tui.engines.speech.contract import HEARING_RATE

BLOCK_S = 0.01


class _Paced:
    latency_s = 0.0

    def __init__(self) -> None:
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()

    def _every_block(self, step: Callable[[], None]) -> None:
        def run() -> None:
            due = time.monotonic()
            while not self._closed.wait(max(0.0, (due := due + BLOCK_S) - time.monotonic())):
                step()

        threading.Thread(target=run, name="bench sound", daemon=True).start()


class PacedMicrophone(_Paced):
    def __init__(self) -> None:
        super().__init__()
        self._clip: Audio = np.zeros(0, np.float32)

    def start(self, rate: int, deliver: Callable[[Audio], None]) -> None:
        size = int(rate * BLOCK_S)

        def step() -> None:
            block, self._clip = self._clip[:size], self._clip[size:]
            deliver(np.pad(block, (0, size - len(block))))

        self._every_block(step)

    def say(self, clip: Audio) -> float:
        """Returns at once, with the monotonic time at which its speech will end."""
        size = int(HEARING_RATE * BLOCK_S)
        levels = np.array([rms(clip[at : at + size]) for at in range(0, len(clip), size)])
        last_voiced = int(np.flatnonzero(levels >= 0.1 * levels.max())[-1])
        self._clip = clip * (0.5 / max(float(np.abs(clip).max()), 1e-6))
        return time.monotonic() + (last_voiced + 1) * BLOCK_S


class PacedSpeaker(_Paced):
    def __init__(self) -> None:
        super().__init__()
        self.first_sound_at: float | None = None

    def start(self, rate: int, pull: Callable[[int], Audio]) -> None:
        def step() -> None:
            if rms(pull(int(rate * BLOCK_S))) > AUDIBLE and self.first_sound_at is None:
                self.first_sound_at = time.monotonic()

        self._every_block(step)
