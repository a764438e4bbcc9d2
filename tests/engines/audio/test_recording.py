import resource
import tracemalloc

import numpy as np
import pytest
import soundfile

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.audio.recording import RecordingWriter, read_recording
from tests.engines.audio.ends import pitch, tone
from tests.support.outside import shared


def read(path):
    return np.concatenate([np.zeros(0, "f"), *read_recording(path, 16_000)])


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 8_000, 1, "PCM_U8"),
        ("a.WAV", 192_000, 6, "PCM_24"),
        ("a.wav", 16_000, 2, "DOUBLE"),
        ("a.wav", 8_000, 1, "GSM610"),
        ("però [1].flac", 44_100, 2, "PCM_16"),
        ("a.ogg", 48_000, 2, "VORBIS"),
        ("a.ogg", 48_000, 1, "OPUS"),
        ("a.mp3", 44_100, 2, "MPEG_LAYER_III"),
    ],
)
def test_any_format_comes_out_mono_at_the_wanted_rate(tmp_path, name, rate, channels, subtype):
    sound = np.tile(tone(500, rate, 2 * rate)[:, None], channels)
    soundfile.write(tmp_path / name, sound, rate, subtype)
    heard = read(tmp_path / name)
    assert heard.dtype == np.float32
    assert len(heard) == pytest.approx(32_000, rel=0.03)
    assert pitch(heard, 16_000) == 500
    assert np.abs(heard[4000:-4000]).max() == pytest.approx(0.3, abs=0.06)


def test_wav_files_from_other_programs_are_read_to_their_end():
    for path in shared("speech/formats").iterdir():
        assert len(read(path)) == pytest.approx(soundfile.info(path).duration * 16_000, abs=1), path


def test_samples_that_are_not_numbers_do_not_spread(tmp_path):
    sound = tone(500, 48_000, 48_000)
    sound[[10, 20, 30, 40]] = np.nan, np.inf, -np.inf, 1e30
    soundfile.write(tmp_path / "a.wav", sound, 48_000, "FLOAT")
    heard = read(tmp_path / "a.wav")
    assert np.abs(heard).max() <= 1
    assert pitch(heard, 16_000) == 500


def test_an_hour_streams_in_flat_memory(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.zeros(3600 * 1000, "i2"), 1000)
    tracemalloc.start()
    length = sum(map(len, read_recording(tmp_path / "a.flac", 16_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length == 3600 * 16_000
    assert peak < length * 4 / 50


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "Is a directory"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: soundfile.write(path, [], 16_000), "is empty"),
        (lambda path: path.write_text("RIFF, but only in words"), "not a recording"),
        (lambda path: soundfile.write(path, [0.1], 2_000_000_000), "not a recording"),
        (lambda path: soundfile.write(path, np.zeros(13 * 360_000, "i2"), 100), "than 12 hours"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_at_once_in_one_line(tmp_path, make, words):
    make(tmp_path / "a\n.wav")
    with pytest.raises(SoniaError, match=words) as caught:
        read_recording(tmp_path / "a\n.wav", 16_000)
    assert "\n" not in str(caught.value)


def test_a_cut_file_is_reported(tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, tone(500, 16_000, 160_000), 16_000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(SoniaError, match="damaged after"):
        read(path)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.wav", "WAV"), ("a.FLAC", "FLAC"), ("a.ogg", "OGG"), ("a", "WAV")]
)
def test_the_old_file_stays_until_the_new_one_is_whole(tmp_path, name, kind):
    path = tmp_path / name
    path.write_text("old")
    writer = RecordingWriter(path, 22_050)
    writer.write(tone(500, 22_050, 22_050))
    assert path.read_text() == "old"
    writer.close()
    writer.discard()
    assert soundfile.info(path).format == kind
    assert pitch(read(path), 16_000) == 500
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_run_leaves_nothing_changed(tmp_path):
    (tmp_path / "a.wav").write_text("old")
    writer = RecordingWriter(tmp_path / "a.wav", 22_050)
    writer.write(tone(500, 22_050, 100))
    writer.discard()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_is_reported_and_the_old_file_kept(tmp_path):
    (tmp_path / "a.wav").write_text("old")
    writer = RecordingWriter(tmp_path / "a.wav", 22_050)
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limit[1]))
    try:
        with pytest.raises(SoniaError, match="free space"):
            writer.write(tone(500, 22_050, 22_050))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    writer.discard()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["absent/a.wav", "."])
def test_an_unwritable_path_is_refused_before_any_work(tmp_path, name):
    with pytest.raises(SoniaError, match="Cannot write"):
        RecordingWriter(tmp_path / name, 22_050)
