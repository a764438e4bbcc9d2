"""Where long speech is cut, so that each piece is recognised once and none is cut in a word."""

import numpy as np

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE

# Given more at once, Whisper now and then skips a sentence; and each pause reads a piece again.
LONGEST_PIECE = 14 * HEARING_RATE
SHORTEST_PIECE = 6 * HEARING_RATE
_SHORTEST_REST = 2 * HEARING_RATE
_STEP = HEARING_RATE // 50
_PAUSE_STEPS = 10
_SOUNDING = 0.01  # of the power of the loud steps: -20 dB


def first_piece(audio: Audio) -> int:
    """Its length, or 0 while `audio` is short enough to be heard whole."""
    if len(audio) <= LONGEST_PIECE:
        return 0
    return quietest(audio, SHORTEST_PIECE, LONGEST_PIECE - _SHORTEST_REST)


def quietest(audio: Audio, start: int, end: int) -> int:
    """The middle of the deepest pause between those samples."""
    powers = np.convolve(_powers(audio[start:end]), np.hanning(_PAUSE_STEPS + 2), "valid")
    return start + (int(powers.argmin()) + _PAUSE_STEPS // 2 + 1) * _STEP


def sounding_s(audio: Audio) -> float:
    powers = _powers(audio)
    loud = np.percentile(powers, 90) if len(powers) else 0.0
    return int((powers > _SOUNDING * loud).sum()) * _STEP / HEARING_RATE


def _powers(audio: Audio) -> Audio:
    powers: Audio = np.square(audio[: len(audio) // _STEP * _STEP]).reshape(-1, _STEP).sum(axis=1)
    return powers
