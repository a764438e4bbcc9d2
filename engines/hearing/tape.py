"""An utterance as it grows: its frames, and those as one sound."""

from dataclasses import dataclass, field

import numpy as np

from sonia_tui.engines.audio.ports import Audio


@dataclass
class Tape:
    frames: list[Audio]  # it only ever grows
    caption_due: int  # at this many frames
    has_gap: bool = field(default=False, init=False)  # some of its frames were dropped
    _samples: Audio = field(default_factory=lambda: np.zeros(0, np.float32), init=False)
    _copied: int = field(default=0, init=False)
    _length: int = field(default=0, init=False)

    def marked(self, words: str) -> str:
        return f"{words} […]" if self.has_gap and words else words

    def sound(self) -> Audio:
        """Each frame is copied once, or minutes of speech would stall the audio path."""
        new = np.concatenate([self._samples[:0], *self.frames[self._copied :]])
        start, end = self._length, self._length + len(new)
        if end > len(self._samples):
            self._samples = np.concatenate([self._samples[:start], np.empty(end, np.float32), new])
        self._samples[start:end] = new
        self._copied, self._length = len(self.frames), end
        return self._samples[:end]
