"""Small operations on synthesised speech."""

import numpy as np

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import SPEAKING_RATE

AUDIBLE = 0.01
_ATTACK = SPEAKING_RATE // 100  # kept before the first audible sample, for a soft consonant
_DECAY = SPEAKING_RATE // 50
_PAUSE_SECONDS = {**dict.fromkeys(".!?…", 0.28), **dict.fromkeys(",;:—–", 0.14)}
_BREATH_SECONDS = 0.03


def resampled(audio: Audio, rate: int, to_rate: int) -> Audio:
    if rate == to_rate:
        return audio
    import soxr

    return np.asarray(soxr.resample(audio, rate, to_rate), np.float32)


def from_first_sound(audio: Audio) -> Audio:
    audible = np.flatnonzero(np.abs(audio) > AUDIBLE)
    return audio[max(0, audible[0] - _ATTACK) :] if len(audible) else audio[:0]


def as_clause(audio: Audio, text: str, speed: float) -> Audio:
    """With no silence before it, and after it the pause that its last mark calls for."""
    audio = from_first_sound(audio)
    if not len(audio):
        return audio
    audio = audio[: np.flatnonzero(np.abs(audio) > AUDIBLE)[-1] + _DECAY]
    seconds = _PAUSE_SECONDS.get(text.rstrip("\"'”’») ")[-1:], _BREATH_SECONDS)
    return np.pad(audio, (0, round(seconds / speed * SPEAKING_RATE)))
