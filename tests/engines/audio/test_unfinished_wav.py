import io
import os
import threading

import numpy as np
import pytest
import soundfile

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.audio.recording import read_recording
from sonia_tui.engines.audio.wav import open_bytes
from tests.engines.audio.ends import tone
from tests.support.outside import shared

RATE = 16_000
HUM = tone(500, RATE, 3 * RATE)
TAGS = b"LIST\x10\0\0\0INFOINAM\x04\0\0\0tea\0"


def wav(sound=HUM, format="WAV", **options):
    soundfile.write(file := io.BytesIO(), sound, RATE, format=format, **options)
    return file.getvalue()


def with_sizes(whole, riff, data):
    changed = bytearray(whole)
    for at, size in ((4, riff), (whole.index(b"data") + 4, data)):
        if size is not None:
            changed[at : at + 4] = size.to_bytes(4, "little")
    return bytes(changed)


@pytest.fixture(params=["file", "pipe"])
def read(request, tmp_path):
    def read(content):
        path = tmp_path / "a.wav"
        if request.param == "pipe":
            os.mkfifo(path)
            threading.Thread(target=path.write_bytes, args=[content], daemon=True).start()
        else:
            path.write_bytes(content)
        return np.concatenate(list(read_recording(path, RATE)))

    return read


@pytest.mark.parametrize("riff", [None, 0, 36, 0x7FFF_FFFF, 0xFFFF_FFFF])
@pytest.mark.parametrize("data", [None, 0, 0x7FFF_FFFF, 0xFFFF_FFFF])
def test_sound_is_read_to_its_end_whatever_the_header_says(read, riff, data):
    assert np.allclose(read(with_sizes(wav(), riff, data)), HUM, atol=1e-3)


@pytest.mark.parametrize(
    "options",
    [{"subtype": "FLOAT"}, {"subtype": "ULAW"}, {"endian": "BIG"}, {"format": "WAVEX"}],
)
def test_so_is_any_kind_of_wav(read, options):
    assert np.allclose(read(with_sizes(wav(**options), 0, 0)), HUM, atol=0.02)


def test_so_are_those_of_other_programs():
    for path in shared("speech/formats").iterdir():
        whole = path.read_bytes()
        unfinished = with_sizes(whole, 0, 0)
        if whole.startswith(b"RF64"):
            unfinished = whole[:20] + bytes(24) + whole[44:]
        expected = soundfile.read(path)[0]
        assert np.array_equal(open_bytes(unfinished).read(len(expected)), expected), path


def test_tags_after_the_sound_are_not_heard(read):
    assert len(read(with_sizes(wav() + TAGS, 0, None))) == len(HUM)


@pytest.mark.parametrize("after", [b"", TAGS])
def test_a_wav_with_no_sound_is_still_empty(read, after):
    with pytest.raises(SoniaError, match="is empty"):
        read(wav([]) + after)


@pytest.mark.parametrize("length", [3, 12, 30])
def test_half_a_header_is_no_recording(read, length):
    with pytest.raises(SoniaError, match="not a recording"):
        read(wav()[:length])


def test_other_formats_pass_untouched(read):
    assert np.allclose(read(wav(format="AU")), HUM, atol=1e-3)
