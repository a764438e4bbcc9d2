"""The queue between an engine and the speaker. It has no clock: the sink's pulls are its time."""

import threading
from collections import deque

import numpy as np

from sonia_tui.engines.audio.ports import Audio, rms

MAX_QUEUED_SECONDS = 120
FADE_SECONDS = 0.005
ECHO_SECONDS = 0.5
_KNEE = 0.7


class Player:
    """Positions count the samples given to `play`, so an engine can tell what was heard."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.position = 0  # samples played or cleared
        self.queued = 0
        self.gaps = 0  # times it ran dry before `finish`
        self.dropped = 0  # samples refused because the queue was full
        self.paused = False
        self.volume = 1.0
        self.latency_s = 0.0  # the sink's
        self.level = 0.0  # RMS of the last pull
        self.recent_level = 0.0  # the loudest whose echo may still be in the air
        self._levels: deque[tuple[int, float]] = deque()
        self._pulled = 0
        self._lock = threading.Lock()
        self._clips: deque[Audio] = deque()
        self._finished = True
        self._flowing = False
        self._first_buffer = self._gap_buffer = self._needed = 0
        self._last_sample = 0.0
        self._fade = np.linspace(1, 0, int(rate * FADE_SECONDS), dtype=np.float32)

    def set_prebuffer(self, first: int, after_gap: int) -> None:
        """Hold playback until this many samples wait: at the start of a stream, and after a gap."""
        self._first_buffer = self._needed = first
        self._gap_buffer = after_gap

    def play(self, samples: Audio) -> int:
        """Queue samples, and return the position at which they will have been played."""
        with self._lock:
            if self.queued > MAX_QUEUED_SECONDS * self.rate:
                self.dropped += len(samples)
            elif len(samples):
                self._clips.append(samples)
                self.queued += len(samples)
                self._finished = False
            return self.position + self.queued

    def finish(self) -> None:
        """No more is coming for now: play what waits, and do not count the silence as a gap."""
        self._finished = True

    def clear(self) -> None:
        with self._lock:
            self._clips.clear()
            self.position += self.queued
            self.queued = 0
            self._finished, self._flowing, self.paused = True, False, False
            self._needed = self._first_buffer

    def pull(self, count: int) -> Audio:
        """Exactly `count` samples, with silence where there is nothing to play."""
        out = np.zeros(count, np.float32)
        with self._lock:
            filled = 0 if self.paused else self._fill(out)
        if filled and self.volume != 1:
            out = _at_volume(out, self.volume)
        if not filled and self._last_sample:  # a cut in mid-wave would click
            out[: len(self._fade)] = self._last_sample * self._fade[:count]
        self._last_sample = float(out[-1]) if filled == count else 0.0
        self._note_level(rms(out) if filled else 0.0, count)
        return out

    def _note_level(self, level: float, count: int) -> None:
        self._pulled += count
        while self._levels and self._levels[-1][1] <= level:
            self._levels.pop()
        self._levels.append((self._pulled, level))
        while self._levels[0][0] < self._pulled - ECHO_SECONDS * self.rate:
            self._levels.popleft()
        self.level, self.recent_level = level, self._levels[0][1]

    def _fill(self, out: Audio) -> int:
        if not self._flowing:
            self._flowing = self.queued > 0 and (self._finished or self.queued >= self._needed)
            if not self._flowing:
                return 0
        filled = 0
        while self._clips and filled < len(out):
            clip = self._clips.popleft()
            taken = min(len(clip), len(out) - filled)
            out[filled : filled + taken] = clip[:taken]
            if taken < len(clip):
                self._clips.appendleft(clip[taken:])
            filled += taken
        self.position += filled
        self.queued -= filled
        if filled < len(out):
            self._flowing = False
            self.gaps += not self._finished
            self._needed = self._first_buffer if self._finished else self._gap_buffer
        return filled


def _at_volume(samples: Audio, volume: float) -> Audio:
    """Peaks that would pass full scale are rounded off, since clipping them would rasp."""
    scaled = samples * np.float32(volume)
    over = np.maximum(np.abs(scaled) - _KNEE, 0)
    rounded = scaled - np.sign(scaled) * (over - (1 - _KNEE) * np.tanh(over / (1 - _KNEE)))
    return np.asarray(rounded, np.float32)
