"""Counts clicks where speech begins, which is where a badly started codec makes them."""

from dataclasses import dataclass

import numpy as np

from sonia_tui.engines.audio.ports import AUDIBLE, Audio

WINDOW_SECONDS = 0.01
ONSET_SECONDS = 0.05
SMALLEST_CLICK = 0.05
CLICK_RATIO = 6


@dataclass(frozen=True)
class Onset:
    """A jump is the difference between neighbouring samples."""

    suspect_transients: int
    largest_jump: float
    steady_jump_p99: float


def measure_onset(sound: Audio, rate: int) -> Onset | None:
    """Compares the lead-in and the first 50 ms with the speech after them. None for silence."""
    window = round(rate * WINDOW_SECONDS)
    sound = np.pad(sound, (0, -len(sound) % window))
    levels = np.sqrt(np.square(sound).reshape(-1, window).mean(axis=1))
    audible = np.repeat(levels >= AUDIBLE, window)
    if not audible.any():
        return None
    jumps = np.abs(np.diff(sound, prepend=0))
    end = int(audible.argmax()) + round(rate * ONSET_SECONDS)
    steady = jumps[end:][audible[end:]]
    p99 = float(np.percentile(steady, 99)) if len(steady) else 0.0
    clicks = np.count_nonzero(jumps[:end] > max(SMALLEST_CLICK, CLICK_RATIO * p99))
    return Onset(int(clicks), float(jumps[:end].max()), p99)
