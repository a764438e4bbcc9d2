"""The microphone and the speaker as an engine sees them: one rate, whatever stream is behind."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Protocol

import numpy as np

from sonia_tui.engines.audio.backend import BLOCK_SECONDS, Direction, Exchange, Stream
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.audio.resampler import Resampler

USUAL_DEVICE_RATE = 48_000


class Keeper(Protocol):
    def keep(self, endpoint: "Endpoint") -> None: ...

    def release(self, endpoint: "Endpoint") -> None: ...


class StandIn:
    """Keeps time while a device is away, so that turns and replies still come to an end."""

    latency_s = 0.0
    underruns = 0

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._closed = threading.Event()

    def start(self, exchange: Exchange) -> None:
        threading.Thread(target=self._run, args=[exchange], name="no-sound", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self, exchange: Exchange) -> None:
        due = time.monotonic()
        while not self._closed.wait(due - time.monotonic()):
            exchange(np.zeros(round(self.rate * BLOCK_SECONDS), np.float32))
            due = max(due + BLOCK_SECONDS, time.monotonic())


class Endpoint(ABC):
    direction: ClassVar[Direction]

    def __init__(self, name: str, by_name: bool, keeper: Keeper) -> None:
        self.name = name
        self.by_name = by_name  # or else it is whichever device is the default
        self.rate = 0
        self.blocks = 0  # exchanged with the present stream
        self._keeper = keeper
        self._lock = threading.Lock()
        self._stream: Stream | None = None
        self._resampler = Resampler(1, 1)
        self._past_underruns = 0

    @property
    def device_rate(self) -> int:
        """What the device is asked for. It may give another."""
        return self.rate

    @property
    def latency_s(self) -> float:
        stream = self._stream
        return stream.latency_s + self._resampler.delay_s if stream else 0.0

    @property
    def underruns(self) -> int:
        stream = self._stream
        return self._past_underruns + (stream.underruns if stream else 0)

    @property
    def is_away(self) -> bool:
        return isinstance(self._stream, StandIn)

    def close(self) -> None:
        self._keeper.release(self)

    def attach(self, stream: Stream) -> None:
        """Start a stream. The last one must have been detached."""

        def exchange(block: Audio) -> None:
            with self._lock:
                if self._stream is stream:
                    self.blocks += 1
                    self._exchange(block, stream)

        rates = (stream.rate, self.rate) if self.direction == "input" else (self.rate, stream.rate)
        self._resampler, self.blocks, self._stream = Resampler(*rates), 0, stream
        try:
            stream.start(exchange)
        except BaseException:
            self._stream = None
            raise

    def detach(self) -> Stream | None:
        """Stop using the stream, and hand it over to be closed, which can block."""
        with self._lock:
            self._past_underruns = self.underruns
            stream, self._stream = self._stream, None
        return stream

    @abstractmethod
    def _exchange(self, block: Audio, stream: Stream) -> None: ...


class Microphone(Endpoint):
    direction = "input"
    only_zeros_s = 0.0  # how long it has been open with no sound; 0 for good after any
    _has_sounded = False

    def start(self, rate: int, deliver: Callable[[Audio], None]) -> None:
        self.rate, self._deliver = rate, deliver
        self._keeper.keep(self)

    def _exchange(self, block: Audio, stream: Stream) -> None:
        if not self._has_sounded and not self.is_away:
            self._has_sounded = bool(block.any())
            self.only_zeros_s = 0 if self._has_sounded else self.only_zeros_s + BLOCK_SECONDS
        self._deliver(self._resampler(block))


class Speaker(Endpoint):
    direction = "output"
    _spare: Audio = np.zeros(0, np.float32)

    @property
    def device_rate(self) -> int:
        """PulseAudio resamples into uneven pieces. Where a loopback leads the speaker to the
        microphone they splinter further on each round, until the server takes a whole core.
        """
        return USUAL_DEVICE_RATE

    def start(self, rate: int, pull: Callable[[int], Audio]) -> None:
        self.rate, self._pull = rate, pull
        self._keeper.keep(self)

    def _exchange(self, block: Audio, stream: Stream) -> None:
        sound = self._spare
        while (missing := len(block) - len(sound)) > 0:
            count = min(-(-missing * self.rate // stream.rate), int(self.rate * BLOCK_SECONDS))
            sound = np.concatenate([sound, self._resampler(self._pull(count))])
        block[:], self._spare = sound[: len(block)], sound[len(block) :]
