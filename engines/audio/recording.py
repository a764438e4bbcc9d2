"""Sound files in and out, a block at a time."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import soundfile
import soxr

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.downmix import Downmix
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.audio.wav import open_file, open_pipe

_BLOCK_SAMPLES = 65_536  # of all channels together
_LOWEST_RATE, _HIGHEST_RATE = 100, 10_000_000  # past these the header is wrong
_UNKNOWN_LENGTH = 2**62  # libsndfile gives the largest count for a stream that was never finished
_WRITTEN_FORMATS = {".flac": "FLAC", ".ogg": "OGG", ".mp3": "MP3"}


def read_recording(path: Path, rate: int) -> Iterator[Audio]:
    """Mono blocks at `rate`. A file that cannot be used is refused now, not at the first block."""
    shown = exact(str(path))
    try:
        if path.is_fifo():
            file = open_pipe(os.fsencode(path))
        else:
            with path.open("rb") as raw:  # libsndfile does not say why a file will not open
                if not raw.read(1):
                    raise SoniaError(tr("recording.empty", path=shown))
            file = open_file(os.fsencode(path))
    except OSError as error:
        raise SoniaError(tr("recording.cannot_read", path=shown, cause=error.strerror)) from None
    except (soundfile.SoundFileError, TypeError):  # TypeError: a .raw file, which has no header
        raise SoniaError(tr("recording.not_sound", path=shown)) from None
    if not _LOWEST_RATE <= file.samplerate <= _HIGHEST_RATE:
        raise SoniaError(tr("recording.not_sound", path=shown))
    if not file.frames:
        raise SoniaError(tr("recording.empty", path=shown))
    if file.seekable() and file.frames < _UNKNOWN_LENGTH:
        _check_length(file.frames / file.samplerate, shown)
    return _blocks(file, rate, shown)


def _blocks(file: soundfile.SoundFile, rate: int, shown: str) -> Iterator[Audio]:
    resampler = soxr.ResampleStream(file.samplerate, rate, 1)
    downmix = Downmix(file.channels, file.samplerate)
    frames = min(file.samplerate, _BLOCK_SAMPLES // file.channels)
    seconds, last = 0.0, False
    with file:
        while not last:
            try:
                block = file.read(frames, "float32", always_2d=True)
            except soundfile.SoundFileError:
                raise SoniaError(tr("recording.damaged", path=shown, seconds=seconds)) from None
            seconds, last = seconds + len(block) / file.samplerate, not len(block)
            _check_length(seconds, shown)
            mono = resampler.resample_chunk(downmix(_in_range(block)), last=last)
            if len(mono):
                yield _in_range(mono)


def _check_length(seconds: float, shown: str) -> None:
    if seconds > limits.RECORDING_HOURS * 3600:
        raise SoniaError(tr("recording.too_long", path=shown, hours=limits.RECORDING_HOURS))


def _in_range(samples: Audio) -> Audio:
    return np.nan_to_num(samples, posinf=0, neginf=0).clip(-1, 1)


class RecordingWriter:
    """Writes a draft beside `path`. `close` puts it in place; `discard` leaves `path` as it was."""

    def __init__(self, path: Path, rate: int) -> None:
        self._shown = exact(str(path))
        self._target = Path(os.path.realpath(path))
        self._draft: Path | None = None
        kind = _WRITTEN_FORMATS.get(path.suffix.lower(), "WAV")
        with self._reporting():
            if self._target.exists():
                os.close(os.open(self._target, os.O_WRONLY | os.O_NONBLOCK))
            # A device such as /dev/null is written to, never replaced.
            if self._target.is_file() or not self._target.exists():
                descriptor, name = tempfile.mkstemp(dir=self._target.parent, prefix=".sonia-")
                os.close(descriptor)
                self._draft = Path(name)
            written = os.fsencode(self._draft or self._target)
            self._file = soundfile.SoundFile(written, "w", rate, 1, format=kind)

    def write(self, samples: Audio) -> None:
        with self._reporting():
            for start in range(0, len(samples), _BLOCK_SAMPLES):  # Vorbis crashes on long blocks
                self._file.write(_in_range(samples[start : start + _BLOCK_SAMPLES]))

    def close(self) -> None:
        with self._reporting():
            self._file.close()
            if self._draft:
                if self._target.exists():
                    self._draft.chmod(stat.S_IMODE(self._target.stat().st_mode))
                self._draft.replace(self._target)
                self._draft = None

    def discard(self) -> None:
        """Does nothing after `close`, so it can stand in a `finally`."""
        with suppress(soundfile.SoundFileError):
            self._file.close()
        self._remove_draft()

    def _remove_draft(self) -> None:
        if self._draft:
            self._draft.unlink(missing_ok=True)
            self._draft = None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        # soundfile asserts that a write was whole, which on a full disk it is not.
        except (OSError, soundfile.SoundFileError, AssertionError) as error:
            self._remove_draft()
            cause = error.strerror if isinstance(error, OSError) else tr("recording.write_failed")
            raise SoniaError(tr("recording.cannot_write", path=self._shown, cause=cause)) from None
