"""Cuts the microphone into utterances, for the captions only: the model hears every frame."""

from collections import deque

import numpy as np

from sonia_tui.config import limits
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.hearing.voice_activity import FRAME_SAMPLES
from sonia_tui.engines.speech.contract import HEARING_RATE

BLOCKS_PER_SECOND = HEARING_RATE / FRAME_SAMPLES
SPEECH_PROBABILITY = 0.5
START_BLOCKS = 3
PRE_ROLL_BLOCKS = 10
END_BLOCKS = 25  # 0.8 s


class Utterances:
    def __init__(self) -> None:
        self.blocks: list[Audio] = []  # of the utterance under way
        self.silent_blocks = 0
        self._voiced_blocks = 0
        self._before: deque[Audio] = deque(maxlen=PRE_ROLL_BLOCKS + START_BLOCKS)

    def push(self, block: Audio, probability: float) -> Audio | None:
        """Returns the utterance that this block ends."""
        voiced = probability >= SPEECH_PROBABILITY
        self._voiced_blocks = self._voiced_blocks + 1 if voiced else 0
        self.silent_blocks = 0 if voiced else self.silent_blocks + 1
        if not self.blocks:
            self._before.append(block)
            if self._voiced_blocks >= START_BLOCKS:
                self.blocks = list(self._before)
                self._before.clear()
            return None
        self.blocks.append(block)
        too_long = len(self.blocks) >= limits.UTTERANCE_SECONDS * BLOCKS_PER_SECOND
        if self.silent_blocks < END_BLOCKS and not too_long:
            return None
        audio, self.blocks = np.concatenate(self.blocks), []
        return audio
