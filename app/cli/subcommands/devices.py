"""`sonia-tui devices`: what --microphone and --speaker can name."""

from sonia_tui.config.safe_text import exact
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.backend import Direction
from sonia_tui.engines.audio.finding import all_devices, matching, why_no_sound


def run(settings: Settings) -> int:
    microphones = _show(tr("sound.microphones"), "input", settings.microphone)
    speakers = _show(tr("sound.speakers"), "output", settings.speaker)
    print(tr("sound.how_to_choose") if microphones or speakers else why_no_sound())
    return 0 if microphones or speakers else 1


def _show(title: str, direction: Direction, wanted: str) -> bool:
    devices = all_devices(direction)
    found = matching(wanted, devices) if wanted else []
    used = found if len(found) == 1 else [device for device in devices if device.is_default][:1]
    print(title)
    for number, device in enumerate(devices, 1):
        mark = "*" if device in used else " "
        print(exact(f"{mark} {number:2}  {device.name}  {device.description}".rstrip()))
    if not devices:
        print("   ", tr("sound.none"))
    return bool(devices)
