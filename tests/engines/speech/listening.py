import re

import numpy as np

from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE
from sonia_tui.engines.speech.voices.sound import resampled


def said(voice, text, language="en", speed=1.0):
    return np.concatenate([np.zeros(0, np.float32), *voice.speak(text, language, speed)])


def words_heard(recogniser, speech, language="en"):
    audio = resampled(np.pad(speech, SPEAKING_RATE // 4), SPEAKING_RATE, HEARING_RATE)
    audio += np.random.default_rng(0).normal(0, 0.001, len(audio))  # as from any microphone
    text = recogniser.begin(language).transcribe(audio).text
    return re.findall(r"\w+(?:\.\d+)?", text.lower())
