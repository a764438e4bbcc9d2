"""An engine's microphone frames, as the blocks that the voice detector and recogniser take."""

import numpy as np
import soxr

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.hearing.voice_activity import FRAME_SAMPLES
from sonia_tui.engines.speech.contract import HEARING_RATE


class Blocks:
    def __init__(self, rate: int) -> None:
        self._resampler = soxr.ResampleStream(rate, HEARING_RATE, 1, quality="LQ")
        self._needs_resampling = rate != HEARING_RATE
        self._rest: Audio = np.zeros(0, np.float32)

    def completed_by(self, samples: Audio) -> list[Audio]:
        if self._needs_resampling:
            samples = self._resampler.resample_chunk(samples)
        samples = np.concatenate([self._rest, samples])
        whole = len(samples) - len(samples) % FRAME_SAMPLES
        self._rest = samples[whole:]
        return list(samples[:whole].reshape(-1, FRAME_SAMPLES))
