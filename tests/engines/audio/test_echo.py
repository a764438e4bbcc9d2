import numpy as np
import pytest

from sonia_tui.engines.audio.echo import DoubleTalk, EchoCanceller
from sonia_tui.engines.audio.ports import AUDIBLE, rms
from tests.support.outside import shared
from tests.support.spoken import read, silence, spoken

RATE, BLOCK, DELAY = 16_000, 320, 1600


@pytest.fixture(scope="module")
def reply():
    return np.resize(spoken("Once upon a time there was a king with three daughters."), 8 * RATE)


def cleaned(microphone, speaker):
    canceller, blocks = EchoCanceller(RATE, RATE), []
    for near, far in zip(microphone.reshape(-1, BLOCK), speaker.reshape(-1, BLOCK), strict=True):
        canceller.played(far)
        blocks.append(canceller.clean(near, DELAY / RATE))
    return np.concatenate(blocks)


def echo_of(sound):
    return 0.3 * np.pad(sound, (DELAY, 0))[: len(sound)]


def test_an_echo_is_taken_out(reply):
    assert rms(cleaned(echo_of(reply), reply)) < 0.1 * rms(echo_of(reply))


def test_with_headphones_an_interruption_passes_untouched(reply):
    microphone, words = silence(8), slice(RATE, RATE + RATE // 4)
    microphone[words] = 0.3 * spoken("Hang on a moment.")[: RATE // 4]
    assert np.array_equal(cleaned(microphone, reply)[words], microphone[words])


def test_an_echo_that_appears_later_is_taken_out_too(reply):
    microphone = echo_of(reply)
    microphone[: 2 * RATE] = 0
    assert rms(cleaned(microphone, reply)[5 * RATE :]) < 0.2 * rms(microphone[5 * RATE :])


def test_it_rests_while_the_speaker_is_silent_and_wakes_with_what_it_had_learnt(reply):
    speaker = np.concatenate([reply, silence(6), reply])
    microphone, words = echo_of(speaker), slice(12 * RATE, 12 * RATE + RATE // 2)
    microphone[words] = 0.3 * spoken("Tell me another one.")[: RATE // 2]
    heard, waking = cleaned(microphone, speaker), slice(14 * RATE, 15 * RATE)
    assert np.array_equal(heard[words], microphone[words])
    assert rms(heard[waking]) < 0.1 * rms(microphone[waking])


def test_it_wakes_without_the_last_sound_that_it_heard(reply):
    speaker = np.concatenate([silence(4), reply])
    microphone = echo_of(speaker)
    microphone[3 * RATE - DELAY : 3 * RATE + DELAY] = 0.3 * np.sin(np.arange(2 * DELAY) / 5)
    assert rms(cleaned(microphone, speaker)[4 * RATE : 4 * RATE + BLOCK]) < AUDIBLE


def test_a_voice_well_above_the_echo_passes_from_its_first_sound(reply):
    microphone, words = echo_of(reply) / 3, slice(RATE, RATE + RATE // 10)
    word = spoken("Stop.")
    vowel = word[np.argmax(word > word.max() / 2) :]
    microphone[words] += vowel[: RATE // 10]
    assert np.array_equal(cleaned(microphone, reply)[words], microphone[words])


def test_a_real_loudspeaker_is_never_taken_for_a_second_voice():
    near, far = (
        read(shared(f"speech/echo/aec-9mkq-farend-singletalk-{side}.flac"))[: 10 * RATE]
        for side in ("mic", "far")
    )
    double_talk = DoubleTalk()
    for blocks in zip(near.reshape(-1, RATE // 100), far.reshape(-1, RATE // 100), strict=True):
        double_talk.block(*map(rms, blocks))
        assert not double_talk.is_present


def test_a_speaker_that_is_turned_up_is_soon_known_again(reply):
    microphone = echo_of(reply)
    microphone[: 3 * RATE] /= 4
    assert rms(cleaned(microphone, reply)[6 * RATE :]) < 0.2 * rms(microphone[6 * RATE :])
