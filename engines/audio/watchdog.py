"""Opens the streams, notices when one stops, and opens it again when its device is back."""

import sys
import threading
from dataclasses import dataclass

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio import core_audio, portaudio, server_tools, system_calls
from sonia_tui.engines.audio.backend import Device, Stream
from sonia_tui.engines.audio.endpoints import Endpoint, Microphone, StandIn
from sonia_tui.engines.audio.finding import all_devices, default_device
from sonia_tui.engines.events import Emit, Notice

# Time is counted in checks, so a laptop that slept does not look like a device that stopped.
CHECK_SECONDS = 0.25
STALLED_CHECKS = 4
STARTING_CHECKS = 12  # an idle sound server can take 2 s to start a stream
RETRY_CHECKS = (4, 4, 4, 8, 8, 16)
FLOWING_BLOCKS = 15  # more than it takes to fill a speaker's buffer
ZEROS_SECONDS = 15
CLOSE_SECONDS = 0.4


@dataclass
class _Health:
    reported: bool = False  # the user was told, and has not yet heard that it is back
    blocks: int = 0
    quiet_checks: int = 0
    default_id: int = 0  # of the system's default device, when the stream was opened


class Watchdog:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._lock = threading.Lock()  # held while streams are opened and closed
        self._health: dict[Endpoint, _Health] = {}
        self._ended = threading.Event()
        self._checks_waited = self._retries = 0
        self._told_of_zeros = self._was_stuck = False

    def keep(self, endpoint: Endpoint) -> None:
        with self._lock:
            if not self._health:
                self._ended = threading.Event()
                threading.Thread(target=self._run, args=[self._ended], daemon=True).start()
            health = self._health[endpoint] = _Health()
            self._open(endpoint, health)

    def release(self, endpoint: Endpoint) -> None:
        self._health.pop(endpoint, None)
        if not self._health:
            self._ended.set()
        _close(endpoint.detach())

    def check(self) -> None:
        with self._lock:
            for endpoint, health in list(self._health.items()):
                self._check(endpoint, health)
            self._follow_default()
            self._retry_if_due()
            if (is_stuck := system_calls.is_stuck()) and not self._was_stuck:
                self._emit(Notice("warning", tr("sound.stuck")))
            self._was_stuck = is_stuck

    def _follow_default(self) -> None:
        moved = [
            endpoint
            for endpoint, health in list(self._health.items())
            if not (endpoint.by_name or endpoint.is_away)
            and core_audio.default_id(endpoint.direction) not in (0, health.default_id)
        ]
        if moved:
            portaudio.refresh()
            for endpoint, health in list(self._health.items()):
                self._open(endpoint, health)
        for endpoint in (each for each in moved if not each.is_away):
            self._emit(Notice("info", tr("sound.default_changed", name=endpoint.name)))

    def _run(self, ended: threading.Event) -> None:
        while not ended.wait(CHECK_SECONDS):
            self.check()

    def _check(self, endpoint: Endpoint, health: _Health) -> None:
        if endpoint.is_away:
            return
        blocks = endpoint.blocks
        health.quiet_checks = health.quiet_checks + 1 if blocks == health.blocks else 0
        health.blocks = blocks
        flowing = blocks >= FLOWING_BLOCKS
        if health.quiet_checks >= (STALLED_CHECKS if flowing else STARTING_CHECKS):
            self._give_up(endpoint, health, tr("sound.stopped"))
        elif flowing and health.reported:
            health.reported, self._retries = False, 0
            key = "sound.microphone_back" if endpoint.direction == "input" else "sound.speaker_back"
            self._emit(Notice("info", tr(key, name=endpoint.name)))
        elif isinstance(endpoint, Microphone) and endpoint.only_zeros_s > ZEROS_SECONDS:
            if not self._told_of_zeros:
                self._emit(Notice("warning", only_zeros(endpoint.name)))
            self._told_of_zeros = True

    def _give_up(self, endpoint: Endpoint, health: _Health, cause: str) -> None:
        if not health.reported:
            key = "sound.microphone_lost" if endpoint.direction == "input" else "sound.speaker_lost"
            self._emit(Notice("warning", tr(key, name=endpoint.name, cause=cause)))
        health.reported = True
        _close(endpoint.detach())
        self._attach(endpoint, StandIn(endpoint.rate))

    def _retry_if_due(self) -> None:
        away = [endpoint for endpoint in list(self._health) if endpoint.is_away]
        self._checks_waited = self._checks_waited + 1 if away else 0
        if self._checks_waited < RETRY_CHECKS[min(self._retries, len(RETRY_CHECKS) - 1)]:
            return
        self._checks_waited, self._retries = 0, self._retries + 1
        if not portaudio.is_in_use() or any(map(_needs_refresh, away)):
            away = list(self._health) if portaudio.is_in_use() else away
            portaudio.refresh()
        for endpoint in away:
            if health := self._health.get(endpoint):
                self._open(endpoint, health)

    def _open(self, endpoint: Endpoint, health: _Health) -> None:
        health.default_id = core_audio.default_id(endpoint.direction)
        try:
            device = _device_of(endpoint)
            _close(endpoint.detach())
            self._attach(endpoint, device.open(endpoint.device_rate))
        except SoniaError as error:
            self._give_up(endpoint, health, str(error))
        else:
            endpoint.name = device.name
            health.blocks = health.quiet_checks = 0

    def _attach(self, endpoint: Endpoint, stream: Stream) -> None:
        endpoint.attach(stream)
        if endpoint not in self._health:  # it was released meanwhile
            _close(endpoint.detach())


def only_zeros(name: str) -> str:
    key = "sound.only_zeros_macos" if sys.platform == "darwin" else "sound.only_zeros"
    return tr(key, name=name)


def _device_of(endpoint: Endpoint) -> Device:
    if endpoint.by_name:
        device = next((d for d in all_devices(endpoint.direction) if d.name == endpoint.name), None)
    else:
        device = default_device(endpoint.direction)
    if not device:
        raise SoniaError(tr("sound.no_answer" if system_calls.is_stuck() else "sound.absent"))
    return device


def _needs_refresh(endpoint: Endpoint) -> bool:
    """Whether the device is back under PortAudio. A refresh cuts the stream that still works."""
    served = [device.name for device in server_tools.devices(endpoint.direction)]
    if endpoint.by_name and endpoint.name in served:
        return False
    names = [] if system_calls.is_stuck() else portaudio.names_now(endpoint.direction)
    return endpoint.name in names if endpoint.by_name else bool(names)


def _close(stream: Stream | None) -> None:
    """A frozen device or sound server can block this for good, so it is not waited for long."""
    if stream:
        closing = threading.Thread(target=stream.close, name="sound-close", daemon=True)
        closing.start()
        closing.join(CLOSE_SECONDS)
