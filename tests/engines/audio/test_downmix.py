import numpy as np
import pytest
import soundfile

from sonia_tui.app.bench.questions import recorded
from sonia_tui.engines.audio.downmix import Downmix
from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.audio.server_tools import PipedStream, Program
from tests.engines.audio.ends import tone
from tests.support.outside import shared
from tests.support.waiting import wait_until

RATE = 16_000
HUM = tone(210, RATE, 2 * RATE)


def mixed(frames, block, rate=RATE):
    frames = np.asarray(frames, np.float32)
    downmix = Downmix(frames.shape[1], rate)
    return np.concatenate([downmix(frames[i : i + block]) for i in range(0, len(frames), block)])


def hiss(shape, level):
    return np.random.default_rng(0).normal(0, level, shape)


@pytest.mark.parametrize("block", [7, 160, RATE])
@pytest.mark.parametrize(
    "gains", [(1, -1), (-1, 1), (1, 0), (0, 1), (1, -1, 1, -1), (0, 1, -1), (0, 0, 1, 0, 0, 0)]
)
def test_opposed_and_dead_channels_keep_the_level(gains, block):
    frames = np.outer(HUM, gains) + hiss((len(HUM), len(gains)), 1e-4)
    assert rms(mixed(frames, block)) == pytest.approx(rms(HUM), rel=0.02)


def test_two_opposed_pairs_are_both_heard():
    other = tone(500, RATE, len(HUM))
    mono = mixed(np.stack([HUM, -HUM, other, -other], 1), 160)
    assert np.allclose(mono[800:], (HUM + other)[800:] / 2, atol=1e-6)


@pytest.mark.parametrize("block", [480, 48_000])
@pytest.mark.parametrize(("gain", "delay"), [(1, 0), (0.2, 0), (0.8, 12)])
def test_ordinary_stereo_is_its_mean(gain, delay, block):
    path = shared("speech/formats") / "speech-48kHz-list-chunk.wav"
    left = soundfile.read(path, dtype="float32", always_2d=True)[0][:, 0]
    frames = np.stack([left, np.roll(left, delay) * gain], 1)
    assert np.array_equal(mixed(frames, block, 48_000), frames.mean(axis=1))


def test_unrelated_channels_are_their_mean():
    frames = hiss((RATE, 2), 0.1).astype(np.float32)
    assert np.array_equal(mixed(frames, 160), frames.mean(axis=1))


@pytest.mark.parametrize("block", [7, 160, RATE])
def test_a_change_of_polarity_is_followed_without_a_click(block):
    hum = tone(210, RATE, 6 * RATE)
    turning = np.interp(np.arange(len(hum)) / RATE, [1, 1.1, 3, 3.1], [1, -1, -1, 1])
    mono = mixed(np.stack([hum, hum * turning], 1), block)
    assert np.abs(np.diff(mono)).max() < 1.2 * np.abs(np.diff(hum)).max()
    for second in (2, 5):
        assert rms(mono[second * RATE :][:RATE]) == pytest.approx(rms(hum), rel=0.01)


def test_a_microphone_with_opposed_channels_is_heard(tmp_path):
    np.outer(HUM, (1, -1)).astype(np.float32).tofile(tmp_path / "sound")
    recorder = Program(["cat", str(tmp_path / "sound")], RATE, 2, 0.01, 1, 0.0)
    stream, blocks = PipedStream("input", recorder, pinned=False), []
    stream.start(blocks.append)
    wait_until(lambda: sum(map(len, blocks)) == len(HUM))
    stream.close()
    assert np.allclose(np.concatenate(blocks), HUM)


def test_a_recording_with_opposed_channels_is_heard(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.outer(HUM, (1, -1)), RATE)
    assert np.allclose(recorded(tmp_path / "a.wav").audio, HUM, atol=1e-3)
