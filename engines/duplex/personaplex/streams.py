"""The 17 token streams that the model reads and writes, 12.5 times a second."""

import numpy as np
from numpy.typing import NDArray

Tokens = NDArray[np.int32]

SAMPLE_RATE = 24_000
FRAME_SAMPLES = 1_920
FRAME_MS = 80

CODEBOOKS = 8  # for each speaker
CODES = 2_048  # in each codebook; one more id stands for "not yet begun"
STREAMS = 1 + 2 * CODEBOOKS
TEXT = 0
AGENT = slice(1, 1 + CODEBOOKS)
USER = slice(1 + CODEBOOKS, STREAMS)
# Every codebook but a speaker's first reaches the model one step late.
AGENT_DELAYED = slice(AGENT.start + 1, AGENT.stop)
USER_DELAYED = slice(USER.start + 1, USER.stop)

PAD = 3  # the highest of the text ids that are not words: EPAD, BOS, EOS, PAD
AGENT_SILENCE = (948, 243, 1178, 546, 1736, 1030, 1978, 2008)
USER_TONE = (430, 1268, 381, 1611, 1095, 1495, 56, 472)  # what the user "says" during a prompt
QUIET_STEP = (PAD, *AGENT_SILENCE, *USER_TONE)
NO_MEMORY: Tokens = np.zeros((0, STREAMS), np.int32)
