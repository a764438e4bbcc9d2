"""The sounds of a timer, and of dictation."""

from collections.abc import Callable

import numpy as np

from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import Audio

NOTES_HZ = (784.0, 1046.5, 1318.5)
NOTE_S = 0.16
RING_S = 0.5
_CUE_HZ = (587.3, 880.0)
_CUE_NOTE_S = 0.09


def chime(rate: int) -> Audio:
    """Three rising bell notes."""
    time = np.arange(int(RING_S * rate)) / rate
    envelope = np.minimum(time / 0.005, 1) * np.exp(-9 * time) * (1 - time / RING_S)
    step = int(NOTE_S * rate)
    sound = np.zeros(step * len(NOTES_HZ) + len(time), np.float32)
    for index, pitch in enumerate(NOTES_HZ):
        sound[index * step :][: len(time)] += 0.3 * envelope * np.sin(2 * np.pi * pitch * time)
    return sound


def cue(rate: int, rising: bool) -> Audio:
    """Two short notes, which rise as dictation begins and fall as it ends."""
    time = np.arange(int(_CUE_NOTE_S * rate)) / rate
    envelope = 0.25 * np.sin(np.pi * time / _CUE_NOTE_S)
    notes = [envelope * np.sin(2 * np.pi * pitch * time) for pitch in _CUE_HZ]
    return np.concatenate(notes if rising else notes[::-1]).astype(np.float32)


def play_chime(player: Player | None, sound: Callable[[int], Audio] = chime) -> None:
    """By itself, as for a ring whose words must wait."""
    if player:
        player.play(sound(player.rate))
        player.finish()
