"""The one captioner behind the cascade, the aide and dictation."""

from queue import SimpleQueue

import numpy as np
import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.system import log
from sonia_tui.engines.hearing.blocks import Blocks
from sonia_tui.engines.hearing.captioner import Captioner
from sonia_tui.engines.hearing.tape import Tape


def captioned_at(frames, cost=0, read=len):
    """The lengths that were captioned, when each caption takes `cost` frames to come back."""
    posted, shown, speech, waited = SimpleQueue(), [], Tape([], 10), 0
    captioner = Captioner(posted.put, 10)
    for _ in range(frames):
        speech.frames.append(np.zeros(1, np.float32))
        captioner.offer(speech, read, shown.append)
        waited = waited + 1 if captioner.busy else 0
        if waited > cost:
            posted.get(timeout=30)()
            waited = 0
    return shown


def test_long_speech_is_captioned_less_often_but_never_seldom():
    gaps = np.diff(captioned_at(2000))
    assert (gaps[0], gaps[-1]) == (10, 40) and list(gaps) == sorted(gaps)


def test_a_slow_recogniser_rests_for_half_of_the_time():
    assert captioned_at(200, cost=30) == [10, 70, 130]


@pytest.mark.parametrize("fault", [SoniaError("The server is away."), KeyError("private")])
def test_a_caption_that_fails_is_left_out_and_a_bug_is_logged(fault):
    def read(audio):
        if len(audio) == 20:
            raise fault
        return len(audio)

    assert captioned_at(30, read=read) == [10, 30]
    assert log.log_path().exists() == isinstance(fault, KeyError)


@pytest.mark.parametrize("rate", [16_000, 24_000, 44_100])
def test_blocks_keep_the_length_and_pitch_of_frames_of_any_size(rate):
    tone = np.sin(2 * np.pi * 500 * np.arange(4 * rate) / rate).astype(np.float32)
    blocks = Blocks(rate)
    made = [block for frame in np.array_split(tone, 53) for block in blocks.completed_by(frame)]
    assert {len(block) for block in made} == {512} and 122 <= len(made) <= 125
    assert np.abs(np.fft.rfft(np.concatenate(made)[16_000:32_000])).argmax() == 500
