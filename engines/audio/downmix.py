"""Several channels to one: their mean, unless that would lose the sound."""

import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.audio.ports import Audio

_STEP_S = 0.05  # how often a long block is looked at
_MEMORY_S = 0.25
_FADE_S = 0.005
_SHORTEST_PROOF_S = 0.008
_SILENCE = 1e-8  # a power
# Each pair is the mark for entering that state and the easier one for staying in it.
_DEAD = 1e-4, 1e-3  # of the loudest channel's power
_OPPOSED = -0.8, -0.5  # a correlation
_MIRRORED = -0.99

_Matrix = NDArray[np.float64]


class Downmix:
    """For one stream. A channel that opposes another is turned over, and a dead one left out."""

    def __init__(self, channels: int, rate: int) -> None:
        self._rate = rate
        self._products: _Matrix = np.zeros((channels, channels))
        self._mean: _Matrix = np.full(channels, 1 / channels)
        self._wanted = self._weights = self._mean
        self._has_sounded = False

    def __call__(self, frames: Audio) -> Audio:
        """`frames` has a column for each channel."""
        if frames.shape[1] == 1 or not len(frames):
            return frames[:, 0].copy()
        step = max(1, round(_STEP_S * self._rate))
        return np.concatenate(
            [self._mix(frames[i : i + step]) for i in range(0, len(frames), step)]
        )

    def _mix(self, frames: Audio) -> Audio:
        self._listen(frames)
        if (self._weights != self._wanted).any():
            reach = np.arange(1, len(frames) + 1)[:, None] / (_FADE_S * self._rate)
            fading = self._wanted.clip(self._weights - reach, self._weights + reach)
            self._weights = fading[-1]
            return np.asarray((frames * fading).sum(axis=1), np.float32)
        is_plain = (self._weights == self._mean).all()
        return np.asarray(frames.mean(axis=1) if is_plain else frames @ self._weights, np.float32)

    def _listen(self, frames: Audio) -> None:
        centred = frames - frames.mean(axis=0, dtype=np.float64)
        products, seconds = centred.T @ centred, len(frames) / self._rate
        if not _SILENCE * len(frames) < products.max() < np.inf:
            return
        self._products *= np.exp(-seconds / _MEMORY_S)
        cancelling = _correlations(products) * np.sign(np.outer(self._wanted, self._wanted))
        if seconds >= _SHORTEST_PROOF_S and cancelling.min() < _MIRRORED:
            self._products[:] = 0  # what went before would only delay the change
        self._products += products
        self._wanted = self._best_weights()
        if not self._has_sounded:
            self._weights, self._has_sounded = self._wanted, True

    def _best_weights(self) -> _Matrix:
        powers = self._products.diagonal()
        is_live = powers > powers.max() * np.where(self._wanted == 0, _DEAD[1], _DEAD[0])
        signs = is_live.astype(np.float64)
        likeness = _correlations(self._products) * np.outer(signs, signs)
        if likeness.min() < _OPPOSED[1]:
            for channel in np.flatnonzero(is_live)[1:]:
                twin = np.abs(likeness[channel, :channel]).argmax()
                mark = _OPPOSED[int(self._wanted[channel] < 0)]
                if likeness[channel, twin] * signs[twin] < mark:
                    signs[channel] = -1
        return np.asarray(signs / np.count_nonzero(signs), np.float64)


def _correlations(products: _Matrix) -> _Matrix:
    sizes = np.sqrt(products.diagonal()) + 1e-12
    return np.asarray(products / np.outer(sizes, sizes), np.float64)
