"""Changes the rate of live sound. soxr's streams come out in bursts, with a delay that varies."""

from math import ceil, gcd

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sonia_tui.engines.audio.ports import Audio

_ZERO_CROSSINGS = 16  # each side: a delay of 1 ms at 16 kHz
_PASSBAND = 0.92


class Resampler:
    """A polyphase windowed sinc, which gives each sample as soon as its input has come."""

    def __init__(self, rate_in: int, rate_out: int) -> None:
        common = gcd(rate_in, rate_out)
        self._step, self._phases = rate_in // common, rate_out // common
        narrowing = min(1.0, rate_out / rate_in)
        half = ceil(_ZERO_CROSSINGS / narrowing)
        self.delay_s = 0.0 if rate_in == rate_out else half / rate_in
        offsets = np.arange(1 - half, half + 1) - np.arange(self._phases)[:, None] / self._phases
        taps = np.sinc(offsets * narrowing * _PASSBAND) * np.cos(offsets / half * np.pi / 2) ** 2
        self._taps = (taps / taps.sum(axis=1, keepdims=True)).astype(np.float32)
        self._history = np.zeros(2 * half - 1, np.float32)
        self._position = 0  # of the next output in the next input, in phases

    def __call__(self, samples: Audio) -> Audio:
        if self._step == self._phases or not len(samples):
            return samples
        end = len(samples) * self._phases
        positions = np.arange(self._position, end, self._step)
        self._position += len(positions) * self._step - end
        joined = np.concatenate([self._history, samples])
        self._history = joined[len(samples) :]
        if not joined.any():  # a speaker is silent for most of the day
            return np.zeros(len(positions), np.float32)
        starts, phases = np.divmod(positions, self._phases)
        windows = sliding_window_view(joined, self._taps.shape[1])[starts]
        resampled: Audio = np.einsum("ij,ij->i", windows, self._taps[phases])
        return resampled
