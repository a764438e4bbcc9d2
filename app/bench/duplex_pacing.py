"""Speaks to an engine at the pace of a microphone, and records what each frame cost."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from queue import SimpleQueue

import numpy as np

from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.contract import Engine, Frame
from sonia_tui.engines.events import Event

LONGEST_REPLY_SECONDS = 30


@dataclass(frozen=True)
class Clock:
    now: Callable[[], float] = time.perf_counter
    sleep: Callable[[float], None] = time.sleep


@dataclass
class FrameRecord:
    """Times are seconds on the clock."""

    began: float
    waiting: int
    skipped: int
    seconds: float = 0.0
    laps_ms: Mapping[str, float] = field(default_factory=dict)
    extras: Mapping[str, float] = field(default_factory=dict)
    events: list[tuple[float, Event]] = field(default_factory=list)
    sounds: list[tuple[float, Audio]] = field(default_factory=list)


@dataclass(frozen=True)
class Exchange:
    began: float
    frames: list[FrameRecord]


class _ClockedPlayer(Player):
    """Plays to no speaker, but at a speaker's pace, so that its gaps are the real ones."""

    def __init__(self, rate: int, clock: Clock, on_play: Callable[[Audio], None]) -> None:
        super().__init__(rate)
        self._clock = clock
        self._on_play = on_play
        self._pulled_until: float | None = None

    def play(self, samples: Audio) -> int:
        self.catch_up()
        self._on_play(samples)
        return super().play(samples)

    def catch_up(self) -> None:
        now = self._clock.now()
        since = now if self._pulled_until is None else self._pulled_until
        if count := int((now - since) * self.rate):
            self.pull(count)
        self._pulled_until = since + count / self.rate


class PacedRun:
    """Give the engine `player`, `note` for its events and `posted.put` for its posts."""

    def __init__(self, output_rate: int, clock: Clock) -> None:
        self.player = _ClockedPlayer(output_rate, clock, self._note_sound)
        self.posted: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._clock = clock
        self._frame: FrameRecord | None = None

    def note(self, event: Event) -> None:
        if frame := self._frame:
            frame.events.append((self._clock.now(), event))

    def ask(self, engine: Engine, question: Audio) -> Exchange:
        """Feed the question, then silence until the reply is over."""
        size, period = engine.capabilities.frame_samples, engine.capabilities.frame_s
        frames = np.pad(question, (0, -len(question) % size)).reshape(-1, size)
        last = len(frames) + LONGEST_REPLY_SECONDS / period
        exchange = Exchange(self._clock.now(), [])
        index = 0
        while index < len(frames) or (index < last and (engine.expects_more or engine.working)):
            # A frame is there once its last sample has been spoken.
            self._clock.sleep(max(0, exchange.began + (index + 1) * period - self._clock.now()))
            queued = max(1, int((self._clock.now() - exchange.began) / period) - index)
            skipped = max(0, queued - engine.capabilities.max_queued_frames)
            index += skipped
            samples = frames[index] if index < len(frames) else np.zeros(size, np.float32)
            exchange.frames.append(
                self._feed(engine, Frame(samples, queued - skipped - 1, skipped))
            )
            index += 1
        engine.stop()  # a reply that outlasts the limit must not run into the next question
        self._frame = None
        return exchange

    def _feed(self, engine: Engine, frame: Frame) -> FrameRecord:
        self.player.catch_up()
        record = self._frame = FrameRecord(self._clock.now(), frame.waiting, frame.skipped)
        engine.hear(frame)
        while not self.posted.empty():
            self.posted.get()()
        record.seconds = self._clock.now() - record.began
        engine.tick()  # function decoding, which is timed apart from the audio
        record.laps_ms = dict(getattr(engine, "laps_ms", {}))
        record.extras = dict(engine.extra_metrics())
        return record

    def _note_sound(self, samples: Audio) -> None:
        if self._frame:
            self._frame.sounds.append((self._clock.now(), samples))
