"""The model's clock and control tokens. A position of 80 ms has a token on each of two channels."""

from dataclasses import dataclass
from typing import Any

INPUT_RATE = 16_000
INPUT_SAMPLES = 1_280
OUTPUT_RATE = 22_050
OUTPUT_SAMPLES = 1_764
FRAME_MS = 80

# The text channel
BOS, EOS, SILENCE, PAD = 1, 2, 11, 12
# The function channel, which is also PAD while unused
CALL_START, CALL_END, RESULT_END = 20, 21, 22
CONTROL_TOKENS = frozenset({BOS, EOS, SILENCE, PAD, CALL_START, CALL_END, RESULT_END})

PAUSE_FRAMES = 10  # this many blank frames end an utterance


@dataclass(frozen=True)
class Heard:
    """One microphone frame, as the encoder and its RNN-T took it."""

    embedding: Any  # an MLX array, for the language model
    blank: bool = True  # the frame's first prediction
    text: str = ""

    @property
    def has_words(self) -> bool:
        return any(map(str.isalnum, self.text))
