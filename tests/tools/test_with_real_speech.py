"""What the real recogniser writes, put to the grammar and the approval rules."""

import numpy as np
import pytest
import soundfile
import soxr

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE
from sonia_tui.engines.speech.opening import open_recogniser, open_voice
from sonia_tui.tools.calling.approval.answers import question
from sonia_tui.tools.calling.approval.rules import Pending
from tests.support.outside import shared, unavailable


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("data"))
    try:
        voice = open_voice(settings, lambda event: None)
        recogniser = open_recogniser(settings, lambda event: None, lambda: voice)
    except SoniaError as error:
        unavailable(str(error))

    def say(text):
        sound = np.concatenate(list(voice.speak(text, "en", 1.0)))
        return soxr.resample(sound, SPEAKING_RATE, HEARING_RATE)

    def hear(sound):
        padded = np.pad(sound, HEARING_RATE // 4).astype(np.float32)
        return recogniser.begin("en").transcribe(padded).text

    return say, hear


def test_people_set_check_and_cancel_a_timer_and_ask_the_time(speech, bench):
    _, hear = speech
    answers = {
        "set-a-timer-for-5-minutes": "Timer set for 5 minutes.",
        "timer-status": "left, on the timer for 5 minutes.",
        "cancel-timer": "I cancelled the timer for 5 minutes.",
        "set-a-timer-for-3-hours-and-10-minutes": "Timer set for 3 hours and 10 minutes.",
        "what-time-is-it": "It's ",
    }
    for clip, answer in answers.items():
        words = hear(soundfile.read(shared(f"speech/en/stp-{clip}.flac"))[0])
        assert bench.instant(words, "en"), words
        assert answer in bench.say(words).spoken


def test_no_tail_of_the_question_approves_but_a_yes_does(speech):
    say, hear = speech
    text = question("run the command echo yes", "en")
    sound = say(text)
    sound = sound[: np.flatnonzero(abs(sound) > 0.02)[-1]]
    for seconds in (0.15, 0.25, 0.4, 0.7, 2):
        pending = Pending(text, opened_at=0)
        pending.question_ended(complete=True, now=5)
        words = hear(sound[-int(seconds * HEARING_RATE) :])
        pending.hear(words, began=5.1, now=6)
        assert pending.outcome != "approved", words
    pending.hear(hear(say("Yes, please.")), began=7, now=8)
    assert pending.outcome == "approved"
