"""One reading of a sound by Whisper."""

from dataclasses import dataclass, field

import numpy as np

from sonia_tui.config.languages import Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.recognisers.whisper.network import Encoded

_MOST_RISE = 1.5  # of the peak, to which the sound is scaled


@dataclass(frozen=True)
class Basis:
    """The sound that a hypothesis was read from, so that more of it need not be encoded whole."""

    audio: Audio
    peak: float
    sound: Encoded

    def begins(self, audio: Audio, peak: float) -> bool:
        is_level = peak <= _MOST_RISE * self.peak
        return is_level and np.array_equal(self.audio, audio[: len(self.audio)])


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...]
    language: Language
    score: float = 0.0  # mean log-probability
    closure: float = 0.0  # the probability that nothing follows the last word but a full stop
    no_speech: float = 0.0
    ran_on: bool = False  # it looped until it was stopped
    scores: tuple[float, ...] = ()  # of each token, and of the end
    lost_words: bool = False  # two readings had different parts of the sound
    unhinted: tuple[int, ...] = ()  # the first reading, if only the hint gave her name
    basis: Basis | None = field(default=None, compare=False, repr=False)

    @property
    def is_invented(self) -> bool:
        """Given noise, Whisper writes "you" or a sign-off, but doubts that anyone spoke."""
        is_brief = len(self.tokens) <= 6
        is_poor = self.ran_on or (self.score < -1.2 and (is_brief or self.no_speech > 0.6))
        is_scrap = is_brief and self.score < -0.5
        return (self.no_speech > 0.25 and is_poor) or (self.no_speech > 0.5 and is_scrap)
