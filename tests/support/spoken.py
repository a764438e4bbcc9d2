"""Speech made and heard by the real models."""

from functools import cache

import numpy as np
import soundfile
import soxr

from sonia_tui.config.settings import Settings
from sonia_tui.engines.cascade.phrases import spoken_words
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE
from sonia_tui.engines.speech.opening import open_recogniser, open_voice

SMALL = {"asr_model": "whisper-base", "tts_model": "en_US-ljspeech-medium"}
SMALL_FLAGS = [
    *("--asr-model", SMALL["asr_model"]),
    *("--tts-model", SMALL["tts_model"]),
]


@cache
def voice():
    return open_voice(Settings(**SMALL), lambda _: None)


@cache
def recogniser():
    return open_recogniser(Settings(**SMALL), lambda _: None, voice)


def silence(seconds):
    return np.zeros(int(seconds * HEARING_RATE), np.float32)


def spoken(text):
    sound = np.concatenate(list(voice().speak(text, "en", 1.0)))
    return soxr.resample(sound, SPEAKING_RATE, HEARING_RATE)


def spoken_clearly(text):
    """Piper never says a thing the same way twice, and now and then slurs it or stops midway."""
    for _ in range(20):
        sound = spoken(text)
        voiced = np.flatnonzero(np.abs(sound) > 0.05 * np.abs(sound).max())
        is_fluent = np.diff(voiced).max() < 0.15 * HEARING_RATE
        if is_fluent and spoken_words(heard(sound)) == spoken_words(text):
            break
    return sound


def read(path):
    sound, rate = soundfile.read(path, dtype="float32")
    return soxr.resample(sound, rate, HEARING_RATE)


def heard(sound):
    return recogniser().begin("en").transcribe(sound).text
