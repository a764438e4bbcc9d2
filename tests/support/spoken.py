"""Speech made and heard by the real models."""

from functools import cache

import numpy as np
import soundfile
import soxr

from sonia_tui.config.settings import Settings
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE
from sonia_tui.engines.speech.opening import open_recogniser, open_voice

SMALL = {"asr_model": "whisper-base", "tts_model": "en_US-ljspeech-medium"}
USUAL_PEAK = 0.42  # of this voice, before its gain
SMALL_FLAGS = [
    *("--asr-model", SMALL["asr_model"]),
    *("--tts-model", SMALL["tts_model"]),
]


@cache
def voice():
    """With its noise left on, Piper would now and then slur a word or pause midway."""
    piper = open_voice(Settings(**SMALL), lambda _: None)
    piper.first._config.noise_scale = piper.first._config.noise_w_scale = 0
    return piper


@cache
def recogniser():
    return open_recogniser(Settings(**SMALL), lambda _: None, voice)


def silence(seconds):
    return np.zeros(int(seconds * HEARING_RATE), np.float32)


def spoken(text):
    """The same sound whatever was said before, though Piper's gain follows its loudest yet."""
    voice().first._loudest = USUAL_PEAK
    voice()._phrases.clear()
    sound = np.concatenate(list(voice().speak(text, "en", 1.0)))
    return soxr.resample(sound, SPEAKING_RATE, HEARING_RATE)


def read(path):
    sound, rate = soundfile.read(path, dtype="float32")
    return soxr.resample(sound, rate, HEARING_RATE)


def heard(sound):
    return recogniser().begin("en").transcribe(sound).text


def feed(session, sound, *parts):
    """Words, and seconds of silence, a frame at a time."""
    capabilities = session.worker.engine.capabilities
    audio = np.concatenate([spoken(p) if isinstance(p, str) else silence(p) for p in parts])
    audio, size = soxr.resample(audio, 16_000, capabilities.input_rate), capabilities.frame_samples
    for frame in audio[: len(audio) // size * size].reshape(-1, size):
        sound.feed(frame)
        session.wait_until_idle()
