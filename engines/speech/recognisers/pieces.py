"""Where long speech is cut, so that each piece is recognised once and none is cut in a word."""

import numpy as np

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE

# Given more at once, Whisper now and then skips a sentence; and each pause reads a piece again.
LONGEST_PIECE = 11 * HEARING_RATE
SHORTEST_PIECE = 2 * HEARING_RATE
_SHORTEST_REST = 2 * HEARING_RATE
_STEP = HEARING_RATE // 50
_PAUSE_STEPS = 10
_SILENT = 0.001  # of the power of the loud stretches: -30 dB
_SOUNDING = 0.01  # of the power of the loud steps: -20 dB


def first_piece(audio: Audio, is_long: bool = False) -> int:
    """Its length, or 0 while `audio` is to be heard whole. `is_long` if pieces came before it."""
    if len(audio) <= (2 * SHORTEST_PIECE + _SHORTEST_REST if is_long else LONGEST_PIECE):
        return 0
    end = min(len(audio), LONGEST_PIECE) - _SHORTEST_REST
    powers = _pause_powers(audio[SHORTEST_PIECE:end])
    [silent] = np.nonzero(powers < _SILENT * np.percentile(powers, 90))
    if len(silent):  # the first real pause, which most often ends a sentence
        start = SHORTEST_PIECE + int(silent[0]) * _STEP
        return quietest(audio, start, min(end, start + HEARING_RATE))
    return quietest(audio, (SHORTEST_PIECE + end) // 2, end) if len(audio) > LONGEST_PIECE else 0


def quietest(audio: Audio, start: int, end: int) -> int:
    """The middle of the deepest pause between those samples."""
    return start + (int(_pause_powers(audio[start:end]).argmin()) + _PAUSE_STEPS // 2 + 1) * _STEP


def inner_pause(audio: Audio) -> int:
    """The deepest that has sound on both sides."""
    steps = _sounding_steps(audio)
    if len(steps) < 3 * (_PAUSE_STEPS + 2):
        return len(audio) // 2
    return quietest(audio, steps[len(steps) // 6] * _STEP, steps[-len(steps) // 6] * _STEP)


def sounding_s(audio: Audio) -> float:
    return len(_sounding_steps(audio)) * _STEP / HEARING_RATE


def _sounding_steps(audio: Audio) -> list[int]:
    powers = _powers(audio)
    loud = np.percentile(powers, 90) if len(powers) else 0.0
    return list(map(int, np.flatnonzero(powers > _SOUNDING * loud)))


def _pause_powers(audio: Audio) -> Audio:
    return np.convolve(_powers(audio), np.hanning(_PAUSE_STEPS + 2), "valid").astype(np.float32)


def _powers(audio: Audio) -> Audio:
    powers: Audio = np.square(audio[: len(audio) // _STEP * _STEP]).reshape(-1, _STEP).sum(axis=1)
    return powers
