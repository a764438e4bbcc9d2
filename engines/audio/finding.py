"""Which devices there are, and which one a name or a number means."""

import sys
import unicodedata
from collections.abc import Sequence

from sonia_tui.config.strings import tr
from sonia_tui.engines.audio import portaudio, server_tools, system_calls
from sonia_tui.engines.audio.backend import Device, Direction


def all_devices(direction: Direction) -> list[Device]:
    """In the order that numbers them, from 1."""
    found = portaudio.devices(direction)
    names = {device.name for device in found}
    return found + [d for d in server_tools.devices(direction) if d.name not in names]


def default_device(direction: Direction) -> Device | None:
    backends = (portaudio, server_tools)
    return next((d for each in backends for d in each.devices(direction) if d.is_default), None)


def matching(wanted: str, devices: Sequence[Device]) -> Sequence[Device]:
    """By number, by whole name, or else by part of a name, in any letter case."""
    wanted = _plain(wanted)
    names = [(device, _plain(device.name), _plain(device.description)) for device in devices]
    return (
        [device for number, device in enumerate(devices, 1) if wanted == str(number)]
        or [device for device, *known in names if wanted in known][:1]
        or [
            device
            for device, *known in names
            if not wanted.isdecimal() and any(wanted in name for name in known)
        ]
    )


def _plain(name: str) -> str:
    """macOS puts curly apostrophes and no-break spaces in names, which nobody types."""
    return unicodedata.normalize("NFKC", name).casefold().replace("’", "'")


def why_no_sound() -> str:
    if system_calls.is_stuck():
        return tr("sound.stuck")
    if sys.platform == "darwin":
        return tr("sound.why_macos")
    return tr("sound.why_no_device") if portaudio.library() else tr("sound.why_no_portaudio")
