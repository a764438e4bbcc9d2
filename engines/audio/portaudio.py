"""Sound through sounddevice."""

import atexit
import json
import sys
from contextlib import suppress
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.audio import system_calls
from sonia_tui.engines.audio.backend import (
    BLOCK_SECONDS,
    OUTPUT_BUFFER_SECONDS,
    Device,
    Direction,
    Exchange,
    output_of,
)
from sonia_tui.engines.audio.downmix import Downmix

_LIST_DEVICES = "import json, sounddevice; print(json.dumps(sounddevice.query_devices()))"
_LATENCY_SMOOTHING = 0.02

_streams: set["PortAudioStream"] = set()


@cache
def library() -> Any:
    """sounddevice, or None where PortAudio is not installed."""
    try:
        import sounddevice
    except OSError:
        return None
    # Its own clean-up would hold up the exit for as long as a frozen sound server holds a stream.
    atexit.unregister(sounddevice._exit_handler)
    return sounddevice


def devices(direction: Direction) -> list[Device]:
    """As of the last `refresh`: PortAudio looks for devices only when it starts."""
    if not (sounddevice := library()):
        return []
    try:
        default = system_calls.call(lambda: sounddevice.default.device[direction])
        found = system_calls.call(sounddevice.query_devices)
    except SoniaError:
        return []
    return [
        Device(
            info["name"], "", info["index"] == default, partial(PortAudioStream, direction, info)
        )
        for info in found
        if info[f"max_{direction}_channels"]
    ]


def is_in_use() -> bool:
    return bool(_streams)


def refresh() -> None:
    """Look for devices again, which ends every stream."""
    if not (sounddevice := library()) or system_calls.is_stuck():
        return

    def restart() -> None:
        if not _streams:  # or one was opened meanwhile, and would be freed under its owner
            sounddevice._terminate()
            sounddevice._initialize()

    for stream in list(_streams):
        stream.close()
    with suppress(SoniaError):
        system_calls.call(restart)


def names_now(direction: Direction) -> list[str]:
    """What a `refresh` would find. Another process looks, so that the streams keep going."""
    found = json.loads(output_of([sys.executable, "-P", "-c", _LIST_DEVICES]) or "[]")
    return [info["name"] for info in found if info[f"max_{direction}_channels"]]


class PortAudioStream:
    def __init__(self, direction: Direction, info: dict[str, Any], rate: int) -> None:
        self.underruns = 0

        def open_stream() -> None:
            self._stream = self._open(direction, info, rate)
            _streams.add(self)

        try:
            system_calls.call(open_stream)
        except SoniaError:
            self.close()  # it may yet open
            raise
        self.rate = round(self._stream.samplerate)
        self.latency_s = float(self._stream.latency)
        self._channels: int = self._stream.channels
        self._downmix = Downmix(self._channels, self.rate)

    def start(self, exchange: Exchange) -> None:
        self._exchange = exchange
        try:
            system_calls.call(self._stream.start)
        except (library().PortAudioError, SoniaError) as error:
            self.close()
            raise SoniaError(str(error)) from error

    def close(self) -> None:
        system_calls.close(self._close)

    def _close(self) -> None:
        if self in _streams:
            self._stream.close()
            _streams.remove(self)

    def _open(self, direction: Direction, info: dict[str, Any], wanted_rate: int) -> Any:
        """Mono at the wanted rate, or else what the device has."""
        sounddevice = library()
        if direction == "input":
            kind, callback, latency = sounddevice.RawInputStream, self._capture, BLOCK_SECONDS
        else:
            kind, callback, latency = sounddevice.RawOutputStream, self._play, OUTPUT_BUFFER_SECONDS
        rates = dict.fromkeys((wanted_rate, round(info["default_samplerate"]), 48_000))
        channel_counts = dict.fromkeys((1, 2, info[f"max_{direction}_channels"]))
        for rate, channels in product(rates, channel_counts):
            try:
                return kind(
                    samplerate=rate,
                    blocksize=round(rate * BLOCK_SECONDS),
                    device=info["index"],
                    channels=channels,
                    dtype="float32",
                    latency=latency,
                    callback=callback,
                )
            except sounddevice.PortAudioError as error:
                refusal = str(error)
        raise SoniaError(refusal)

    def _capture(self, buffer: Any, frames: int, time: Any, status: Any) -> None:
        block = np.frombuffer(buffer, np.float32)
        self._follow(time.currentTime - time.inputBufferAdcTime)
        self._exchange(self._downmix(block.reshape(-1, self._channels)))

    def _play(self, buffer: Any, frames: int, time: Any, status: Any) -> None:
        self.underruns += status.output_underflow
        self._follow(time.outputBufferDacTime - time.currentTime)
        block = np.zeros(frames, np.float32)
        self._exchange(block)
        buffer[:] = (block if self._channels == 1 else block.repeat(self._channels)).tobytes()

    def _follow(self, measured_s: float) -> None:
        """The stream's own figure leaves out the sound server. Some hosts give no timestamps."""
        if 0 < measured_s < 1:
            self.latency_s += (measured_s - self.latency_s) * _LATENCY_SMOOTHING
