"""Asks macOS which devices are the default. PortAudio stays with those that were at its start."""

import ctypes
import sys
from functools import cache, partial

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.audio import system_calls
from sonia_tui.engines.audio.backend import Direction

_SYSTEM = 1
_SELECTORS: dict[Direction, bytes] = {"input": b"dIn ", "output": b"dOut"}


def default_id(direction: Direction) -> int:
    """0 if there is none, and on Linux, where the sound server moves the streams itself."""
    if not (library := _library()):
        return 0
    try:
        return system_calls.call(partial(_asked, library, direction))
    except SoniaError:
        return 0


def _asked(library: ctypes.CDLL, direction: Direction) -> int:
    device, size = ctypes.c_uint32(), ctypes.c_uint32(4)
    address = _address(_SELECTORS[direction])
    fault = library.AudioObjectGetPropertyData(
        _SYSTEM, address, 0, None, ctypes.byref(size), ctypes.byref(device)
    )
    return 0 if fault else device.value


def _address(selector: bytes) -> "ctypes.Array[ctypes.c_uint32]":
    return (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)


@cache
def _library() -> ctypes.CDLL | None:
    path = "/System/Library/Frameworks/CoreAudio.framework/CoreAudio"
    try:
        library = ctypes.CDLL(path) if sys.platform == "darwin" else None
    except OSError:
        return None
    if library:
        # With no run loop named it starts its own. It would else wait for ours to hear of changes.
        nothing = ctypes.c_void_p()
        library.AudioObjectSetPropertyData(
            _SYSTEM, _address(b"rnlp"), 0, None, ctypes.sizeof(nothing), ctypes.byref(nothing)
        )
    return library
