"""Where sound comes from and goes to."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]
"""Mono samples from -1 to 1."""

AUDIBLE = 0.004  # RMS


class Source(Protocol):
    @property
    def latency_s(self) -> float:
        """From the air to `deliver`."""

    def start(self, rate: int, deliver: Callable[[Audio], None]) -> None:
        """Call `deliver` with blocks of any length, from one thread at a time."""

    def close(self) -> None: ...


class Sink(Protocol):
    @property
    def latency_s(self) -> float:
        """From `pull` to the air."""

    def start(self, rate: int, pull: Callable[[int], Audio]) -> None:
        """Keep calling `pull` for 20 ms or less. It always returns that many samples."""

    def close(self) -> None: ...


def rms(samples: Audio) -> float:
    return float(np.sqrt(samples @ samples / len(samples))) if len(samples) else 0.0
