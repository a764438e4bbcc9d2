"""What PortAudio and the sound servers' tools have in common."""

import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from sonia_tui.engines.audio.ports import Audio

Direction = Literal["input", "output"]
BLOCK_SECONDS = 0.02
OUTPUT_BUFFER_SECONDS = 0.04  # how long Python may be kept from running before a gap is heard

Exchange = Callable[[Audio], None]
"""Given each mono block: to read it from a microphone, or to fill it for a speaker."""

_INHERITED = (
    "PATH", "HOME", "USER", "DISPLAY", "XDG_", "DBUS_", "PULSE_", "PIPEWIRE_", "ALSA_", "LD_",
    "DYLD_", "PYTHON",
)  # fmt: skip


class Stream(Protocol):
    rate: int
    latency_s: float
    underruns: int

    def start(self, exchange: Exchange) -> None:
        """Raises SoniaError. A stream that fails later just stops calling `exchange`."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Device:
    name: str
    description: str
    is_default: bool
    open: Callable[[int], Stream]  # at that rate if it can; raises SoniaError


def child_environment() -> dict[str, str]:
    """No keys, and messages in English so that they can be parsed."""
    kept = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    return kept | {"LC_ALL": "C.UTF-8"}


def output_of(command: Sequence[str]) -> str:
    """What a program prints, or nothing if it is missing, fails or hangs."""
    try:
        return subprocess.check_output(
            command,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=child_environment(),
            encoding="utf-8",
            errors="replace",
            timeout=5,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
