import subprocess
import sys

import pytest

COUNT_NEW_THREADS = """
import numpy, psutil
from sonia_tui.engines.cascade.voice_activity import FRAME_SAMPLES, VoiceActivity
before = psutil.Process().num_threads()
VoiceActivity().probability(numpy.zeros(FRAME_SAMPLES, numpy.float32))
print(psutil.Process().num_threads() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux wheels use OpenMP")
def test_silero_starts_no_threads_of_its_own():
    assert subprocess.check_output([sys.executable, "-c", COUNT_NEW_THREADS]).strip() == b"0"
