"""The whole product on a core that other processes have taken."""

import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import psutil
import pytest

from tests.support.running import Running
from tests.support.sound_server import SoundServer
from tests.support.spoken import SMALL_FLAGS, silence, spoken
from tests.support.waiting import wait_until

pytestmark = pytest.mark.alone


@contextmanager
def starved(pid):
    core = {min(os.sched_getaffinity(0))}
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        for thread in psutil.Process(pid).threads():
            os.sched_setaffinity(thread.id, core)
            os.setpriority(os.PRIO_PROCESS, thread.id, 19)
        for hog in hogs:
            os.sched_setaffinity(hog.pid, core)
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="it pins threads to a core")
@pytest.mark.slow
def test_it_falls_behind_and_catches_up(server):
    chatter = np.tile(spoken("This goes on and on and"), 5)
    question = np.concatenate([spoken("What is the capital of France?"), silence(1)])
    with SoundServer() as sound, Running(*SMALL_FLAGS, **sound.environment) as app:
        app.expect("metrics")
        with starved(app.process.pid):
            sound.say(chatter, 16_000)
            app.type("Are you there?")
        wait_until(lambda: any(metrics["behind_s"] > 0.2 for metrics in app.all("metrics")))
        app.expect("user", text="Are you there?")
        sound.say(silence(3), 16_000)
        wait_until(lambda: app.all("metrics")[-1]["behind_s"] < 0.1)
        sound.say(question, 16_000)
        wait_until(lambda: "capital of France" in app.all("user")[-1]["text"])
        assert not app.all("notice", level="error")
