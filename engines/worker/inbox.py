"""What waits for an engine's thread: microphone frames, and jobs from other threads."""

import threading
from collections import deque

import numpy as np

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.background import Job
from sonia_tui.engines.contract import Capabilities, Frame


class Inbox:
    def __init__(self) -> None:
        self.dropped_s = 0.0
        self._capabilities: Capabilities | None = None
        self._arrived = threading.Condition()
        self._frames: deque[tuple[Audio, float]] = deque()
        self._jobs: deque[Job] = deque()
        self._rest: Audio = np.zeros(0, np.float32)
        self._skipped = 0

    @property
    def waiting_frames(self) -> int:
        return len(self._frames)

    @property
    def waiting_jobs(self) -> int:
        return len(self._jobs)

    def frame_for(self, capabilities: Capabilities | None) -> None:
        """Start afresh with an engine's frames. With None, nobody is listening."""
        with self._arrived:
            self._capabilities = capabilities
            self._frames.clear()
            self._rest, self._skipped = self._rest[:0], 0

    def put_audio(self, samples: Audio, playback: float = 0.0) -> None:
        """Cut into frames. When the queue is full, each new frame displaces only the oldest."""
        with self._arrived:
            if (capabilities := self._capabilities) is None:
                return
            size, rest = capabilities.frame_samples, np.concatenate([self._rest, samples])
            while len(rest) >= size:
                if len(self._frames) >= capabilities.max_queued_frames:
                    self._frames.popleft()
                    self._skipped += 1
                    self.dropped_s += capabilities.frame_s
                self._frames.append((rest[:size], playback))
                self._arrived.notify()
                rest = rest[size:]
            self._rest = rest

    def put_job(self, job: Job) -> None:
        with self._arrived:
            self._jobs.append(job)
            self._arrived.notify()

    def take(self, seconds: float) -> Job | Frame | None:
        """Jobs come first, so that a key press works however far behind the audio is."""
        with self._arrived:
            if not self._jobs and not self._frames:
                self._arrived.wait(seconds)
            if self._jobs:
                return self._jobs.popleft()
            if not self._frames:
                return None
            samples, playback = self._frames.popleft()
            skipped, self._skipped = self._skipped, 0
            return Frame(samples, len(self._frames), skipped, playback=playback)
