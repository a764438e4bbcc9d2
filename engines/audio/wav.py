"""Opens sound whose WAV header was written before its length was known, and never put right."""

import io
import os
import threading
from contextlib import suppress
from typing import Any, Literal

import soundfile

_ORDERS: dict[bytes, Literal["little", "big"]] = {
    b"RIFF": "little",
    b"RF64": "little",
    b"RIFX": "big",
}
# After a length of 0, one of these means that there really is no sound.
_TRAILERS = b"LIST|id3 |ID3 |cue |JUNK|PAD |PEAK|fact|smpl|bext|iXML|_PMX|cart|acid".split(b"|")
_LONGEST_HEADER = 1 << 20
_LARGEST = 0xFFFF_FFFF
_PIPE_BYTES = 65_536


def open_bytes(sound: bytes) -> soundfile.SoundFile:
    head = _mended_head(io.BytesIO(sound), len(sound))
    return soundfile.SoundFile(io.BytesIO(head + sound[len(head) :]))


def open_file(path: bytes) -> soundfile.SoundFile:
    with io.BufferedReader(io.FileIO(path)) as file:
        head = _mended_head(file, os.fstat(file.fileno()).st_size)
        file.seek(0)
        is_sound_as_it_is = file.read(len(head)) == head
    return soundfile.SoundFile(path) if is_sound_as_it_is else _MendedFile(path, head)


def open_pipe(path: bytes) -> soundfile.SoundFile:
    """What was read of a pipe cannot be put back, so it is passed on through another."""
    source = io.BufferedReader(io.FileIO(path))
    head = _mended_head(source, _LARGEST)
    reading, writing = os.pipe()

    def pass_on() -> None:
        with suppress(OSError), source, os.fdopen(writing, "wb") as sink:
            block = head
            while block:
                sink.write(block)
                sink.flush()
                block = source.read1(_PIPE_BYTES)

    threading.Thread(target=pass_on, name="recording-pipe", daemon=True).start()
    return soundfile.SoundFile(reading)


def _mended_head(source: io.BufferedIOBase, length: int) -> bytes:
    """All that was read of `source`, with any missing size made to reach to `length`."""
    head = bytearray(source.read(12))
    order = _ORDERS.get(bytes(head[:4]))
    if not order or head[8:] != b"WAVE":
        return bytes(head)
    riff_at, size_at, width = 4, 0, 4
    while True:
        head += (chunk := source.read(8))
        size = int.from_bytes(chunk[4:], order)
        if len(chunk) < 8 or (chunk[:4] != b"data" and len(head) + size > _LONGEST_HEADER):
            return bytes(head)
        if chunk[:4] == b"data":
            break
        if chunk[:4] == b"ds64" and size >= 16:  # RF64 keeps its sizes here
            riff_at, size_at, width = len(head), len(head) + 8, 8
        head += source.read(size + size % 2)
    start, size_at = len(head), size_at or len(head) - 4
    head += (first := source.read(4))

    def stated(at: int) -> int:
        return int.from_bytes(head[at : at + width], order)

    def state(at: int, value: int) -> None:
        head[at : at + width] = min(value, 256**width - 1).to_bytes(width, order)

    is_empty = not first or first in _TRAILERS
    if stated(size_at) > length - start or not (stated(size_at) or is_empty):
        state(size_at, max(0, length - start))
    if not start + stated(size_at) <= stated(riff_at) + 8 <= length:
        state(riff_at, max(start, length) - 8)
    return bytes(head)


class _Overlaid(io.FileIO):
    """A file that reads as if it began with `head`."""

    def __init__(self, path: bytes, head: bytes) -> None:
        super().__init__(path)
        self._head = head

    def readinto(self, buffer: Any) -> int:
        position = self.tell()
        count = super().readinto(buffer) or 0
        mended = self._head[position : position + count]
        buffer[: len(mended)] = mended
        return count


class _MendedFile(soundfile.SoundFile):  # type: ignore[misc]
    def __init__(self, path: bytes, head: bytes) -> None:
        self._bytes = _Overlaid(path, head)
        super().__init__(self._bytes)

    def close(self) -> None:
        super().close()
        self._bytes.close()
