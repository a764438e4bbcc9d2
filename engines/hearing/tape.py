"""The frames of an utterance as one sound."""

import numpy as np

from sonia_tui.engines.audio.ports import Audio


class Tape:
    """Each frame is copied once, or minutes of speech would stall the audio path."""

    def __init__(self) -> None:
        self._samples: Audio = np.zeros(0, np.float32)
        self._frames = self._length = 0

    def of(self, frames: list[Audio]) -> Audio:
        """`frames` only ever grows."""
        new = np.concatenate([self._samples[:0], *frames[self._frames :]])
        start, end = self._length, self._length + len(new)
        if end > len(self._samples):
            self._samples = np.concatenate([self._samples[:start], np.empty(end, np.float32), new])
        self._samples[start:end] = new
        self._frames, self._length = len(frames), end
        return self._samples[:end]
