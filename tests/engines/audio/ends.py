"""An engine's side of the devices: it keeps what it hears, and plays a tone."""

from contextlib import contextmanager

import numpy as np

from sonia_tui.engines.audio.devices import open_devices
from tests.support.waiting import wait_until

HEARING, SPEAKING = 16_000, 22_050
PLAYED_HZ = 440


def tone(hertz, rate, count, start=0):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(start, start + count) / rate)).astype("f")


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples, 8 * rate)).argmax() / 8


class Ends:
    def __init__(self, settings):
        self.notices, self.blocks, self.pulls = [], [], []
        self.microphone, self.speaker = open_devices(settings, self.notices.append)

    def pull(self, count):
        self.pulls.append(count)
        return tone(PLAYED_HZ, SPEAKING, count, sum(self.pulls) - count)

    def heard(self):
        return np.concatenate(self.blocks[:])

    def told(self, words):
        return [notice for notice in self.notices if words in notice.text]

    def wait_for(self, words, times=1):
        wait_until(lambda: len(self.told(words)) >= times)

    def wait_for_sound(self):
        blocks, pulls = len(self.blocks), len(self.pulls)
        wait_until(lambda: len(self.blocks) > blocks + 20 and len(self.pulls) > pulls + 20)


@contextmanager
def started(settings):
    ends = Ends(settings)
    try:
        ends.microphone.start(HEARING, ends.blocks.append)
        ends.speaker.start(SPEAKING, ends.pull)
        yield ends
    finally:
        ends.microphone.close()
        ends.speaker.close()
