import subprocess
import sys

import numpy as np
import pytest

from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.hearing.voice_activity import FRAME_SAMPLES, VoiceActivity
from tests.support.spoken import spoken

COUNT_NEW_THREADS = """
import numpy, psutil
from sonia_tui.engines.hearing.voice_activity import FRAME_SAMPLES, VoiceActivity
before = psutil.Process().num_threads()
VoiceActivity().probability(numpy.zeros(FRAME_SAMPLES, numpy.float32))
print(psutil.Process().num_threads() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux wheels use OpenMP")
def test_silero_starts_no_threads_of_its_own():
    assert subprocess.check_output([sys.executable, "-c", COUNT_NEW_THREADS]).strip() == b"0"


@pytest.mark.parametrize("level", [0.002, 0.1])
def test_silero_rests_in_a_steady_hiss_and_wakes_for_a_voice_just_above_it(level):
    words = spoken("What time is it?")
    sound = np.pad(words * level / rms(words), (100 * FRAME_SAMPLES, 0))[: 110 * FRAME_SAMPLES]
    sound += np.random.default_rng(0).normal(0, level / 2, len(sound))
    voice = VoiceActivity()
    heard = [voice.probability(frame) for frame in sound.reshape(-1, FRAME_SAMPLES)]
    assert all(heard[:30])
    assert not any(heard[30:100])
    assert max(heard[100:]) > 0.5
