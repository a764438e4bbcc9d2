"""Small operations on synthesised speech, which arrives in blocks."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import SPEAKING_RATE

_SOUNDING = 0.01
_ATTACK = SPEAKING_RATE // 100  # kept before the first audible sample, for a soft consonant
_DECAY = SPEAKING_RATE // 50
_FIRST_BLOCK = SPEAKING_RATE // 10  # any less would run out before the next is made
_PAUSE_SECONDS = {**dict.fromkeys(".!?…", 0.28), **dict.fromkeys(",;:—–", 0.14)}
_BREATH_SECONDS = 0.03


def resampled(audio: Audio, rate: int, to_rate: int) -> Audio:
    return np.asarray(soxr.resample(audio, rate, to_rate), np.float32)


def at_rate(blocks: Iterable[Audio], rate: int, to_rate: int = SPEAKING_RATE) -> Iterator[Audio]:
    if rate == to_rate:
        yield from blocks
        return
    stream = soxr.ResampleStream(rate, to_rate, 1)
    yield from map(stream.resample_chunk, blocks)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)


def as_clause(blocks: Iterable[Audio], text: str, speed: float) -> Iterator[Audio]:
    """With no silence before it, and after it the pause that its last mark calls for."""
    held: Audio = np.zeros(0, np.float32)
    has_begun = False
    for block in blocks:
        held = np.concatenate([held, block])
        if not len(sounding := np.flatnonzero(np.abs(held) > _SOUNDING)):
            continue
        start, end = 0 if has_begun else max(0, sounding[0] - _ATTACK), sounding[-1] + 1
        if has_begun or end - start >= _FIRST_BLOCK:
            yield held[start:end]
            held, has_begun = held[end:], True
        else:
            held = held[start:]
    sounding = np.flatnonzero(np.abs(held) > _SOUNDING)
    if has_begun or len(sounding):
        seconds = _PAUSE_SECONDS.get(text.rstrip("\"'”’») ")[-1:], _BREATH_SECONDS)
        rest = held[: sounding.max(initial=0) + _DECAY]
        yield np.pad(rest, (0, round(seconds / speed * SPEAKING_RATE)))
