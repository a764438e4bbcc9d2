"""The microphone and the speaker that the settings name."""

from typing import TypeVar

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio import portaudio
from sonia_tui.engines.audio.backend import Direction
from sonia_tui.engines.audio.endpoints import Microphone, Speaker
from sonia_tui.engines.audio.finding import all_devices, default_device, matching, why_no_sound
from sonia_tui.engines.audio.watchdog import Watchdog
from sonia_tui.engines.events import Emit, Notice

Side = TypeVar("Side", Microphone, Speaker)


def open_devices(settings: Settings, emit: Emit) -> tuple[Microphone | None, Speaker | None]:
    """Nothing is recorded or played until `start`. A notice explains each None."""
    if settings.microphone or settings.speaker:
        _refresh_if_idle()
    watchdog = Watchdog(emit)
    microphone = _choose(Microphone, settings.microphone, watchdog, emit)
    speaker = _choose(Speaker, settings.speaker, watchdog, emit)
    if not microphone and not speaker:
        emit(Notice("warning", tr("sound.no_sound", why=why_no_sound())))
    elif not microphone:
        emit(Notice("warning", tr("sound.no_microphone")))
    elif not speaker:
        emit(Notice("warning", tr("sound.no_speaker")))
    return microphone, speaker


def list_devices() -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the microphones and of the speakers. Open streams are not disturbed."""
    _refresh_if_idle()
    return _names("input"), _names("output")


def _names(direction: Direction) -> tuple[str, ...]:
    names = [device.name for device in all_devices(direction)]
    plugged_in_since = portaudio.names_now(direction) if portaudio.is_in_use() else []
    return tuple(dict.fromkeys(names + plugged_in_since))


def _refresh_if_idle() -> None:
    if not portaudio.is_in_use():
        portaudio.refresh()


def _choose(side: type[Side], wanted: str, watchdog: Watchdog, emit: Emit) -> Side | None:
    found = matching(wanted, all_devices(side.direction)) if wanted else []
    if len(found) == 1:
        return side(found[0].name, True, watchdog)
    if not (default := default_device(side.direction)):
        return None
    if found:
        names = ", ".join(device.name for device in found)
        emit(Notice("warning", tr("sound.ambiguous", wanted=wanted, names=names)))
    elif wanted:
        key = "sound.unknown_microphone" if side is Microphone else "sound.unknown_speaker"
        emit(Notice("warning", tr(key, wanted=wanted)))
    return side(default.name, False, watchdog)
