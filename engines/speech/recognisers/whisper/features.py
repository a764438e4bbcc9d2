"""Whisper's log-mel spectrogram, which Smart Turn reads too."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE

HOP = 160
WINDOW = 400
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def log_mel(audio: Audio, frames: int, bands: int = 80) -> NDArray[np.float32]:
    """Shape [1, bands, frames]. Past the end of `audio` is silence."""
    sounding = min(frames, len(audio) // HOP + 3)
    padded = np.pad(audio, (0, max(0, sounding * HOP - len(audio))))
    centred = np.pad(padded, WINDOW // 2, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(centred, WINDOW)[::HOP][:sounding]
    spectrum = np.fft.rfft(windows * _HANN)
    power = np.ascontiguousarray((spectrum.real**2 + spectrum.imag**2).T)
    mel = np.zeros((bands, frames), np.float32)
    # Band by band, since one large product would leave BLAS's threads spinning on the cores.
    for band, (first, weights) in enumerate(_filters(bands)):
        mel[band, :sounding] = weights @ power[first : first + len(weights)]
    logarithm = np.log10(np.maximum(mel, 1e-10))
    features: NDArray[np.float32] = (np.maximum(logarithm, logarithm.max() - 8) + 4) / 4
    return features[None]


@cache
def _filters(bands: int) -> list[tuple[int, NDArray[np.float32]]]:
    """Slaney's triangles, each as its first bin and its weights. The scale is linear to 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(HEARING_RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.linspace(0, HEARING_RATE / 2, WINDOW // 2 + 1)
    filters = []
    for low, centre, high in zip(edges, edges[1:], edges[2:], strict=False):
        triangle = np.interp(bins, [low, centre, high], [0, 2 / (high - low), 0])
        used = np.flatnonzero(triangle)
        filters.append((int(used[0]), triangle[used].astype(np.float32)))
    return filters
