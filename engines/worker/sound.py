"""Connects an engine to sound: the devices, or nothing. A recording is the third kind."""

import threading
from collections.abc import Callable

from sonia_tui.config.settings import Settings
from sonia_tui.engines.audio.devices import open_devices
from sonia_tui.engines.audio.echo import EchoCanceller
from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import Audio, Sink, Source
from sonia_tui.engines.contract import Capabilities
from sonia_tui.engines.events import Emit

Deliver = Callable[[Audio, float], None]
"""Takes microphone samples, and the speaker's recent level."""


class Sound:
    """No sound at all. Subclasses set `hears` and `speaks` in `open`."""

    live = True
    hears = False
    speaks = False
    settings_used = frozenset[str]()

    def open(self, settings: Settings, emit: Emit) -> None:
        """Find out what there is. Nothing flows yet."""

    def start(self, capabilities: Capabilities, player: Player, deliver: Deliver) -> None:
        """The engine is ready."""

    def step(self) -> None:
        """Called on the engine's thread after everything it does."""

    def close(self) -> None:
        """`open` may follow."""


class DeviceSound(Sound):
    settings_used = frozenset({"microphone", "speaker", "aec"})

    def __init__(
        self, find: Callable[[Settings, Emit], tuple[Source | None, Sink | None]] = open_devices
    ) -> None:
        self._find = find
        self._source: Source | None = None
        self._sink: Sink | None = None
        self._cancel_echo = False
        self._closing = threading.Lock()

    def open(self, settings: Settings, emit: Emit) -> None:
        self._source, self._sink = self._find(settings, emit)
        self.hears, self.speaks = self._source is not None, self._sink is not None
        self._cancel_echo = settings.aec and self.hears and self.speaks

    def start(self, capabilities: Capabilities, player: Player, deliver: Deliver) -> None:
        source, sink = self._source, self._sink
        echo = EchoCanceller(capabilities.input_rate, player.rate) if self._cancel_echo else None

        def pull(count: int) -> Audio:
            samples = player.pull(count)
            if echo:
                echo.played(samples)
            return samples

        def capture(samples: Audio) -> None:
            if source and sink:
                player.latency_s = sink.latency_s
                if echo:
                    samples = echo.clean(samples, source.latency_s + sink.latency_s)
            deliver(samples, player.recent_level)

        if sink:
            sink.start(player.rate, pull)
        if source:
            source.start(capabilities.input_rate, capture)

    def close(self) -> None:
        with self._closing:
            for device in (self._source, self._sink):
                if device:
                    device.close()
            self._source = self._sink = None
