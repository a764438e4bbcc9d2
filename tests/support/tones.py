"""A language of tones, one pitch to a word, so that timing can be tested with no model.

The fake voice speaks it and the fake recogniser hears it, so an echo is really transcribed.
"""

from itertools import groupby

import numpy as np

from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE, Heard

FRAME = 512
WORD_S = 0.256
FIRST_BIN = 8


class Tones:
    name = "tones"
    guesses_freely = True

    def __init__(self):
        self.words = []
        self.language = "en"
        self.spoken = []  # (text, language) of each clause synthesised
        self.transcribed = []  # the audio of each transcript
        self.captions = 0

    def sound(self, text, rate=HEARING_RATE, level=0.3):
        time = np.arange(int(WORD_S * rate)) / rate
        pitches = [(FIRST_BIN + self._number(word)) * HEARING_RATE / FRAME for word in text.split()]
        return np.concatenate([level * np.sin(2 * np.pi * p * time) for p in pitches], dtype="f4")

    def speak(self, text, language, speed):
        self.spoken.append((text, language))
        yield self.sound(text, SPEAKING_RATE)

    def begin(self, language):
        return self

    def caption(self, audio):
        self.captions += 1
        return self._read(audio)

    def transcribe(self, audio):
        self.transcribed.append(audio)
        return Heard(self._read(audio), self.language)

    def make_way(self):
        pass

    def _number(self, word):
        if word not in self.words:
            self.words.append(word)
        return self.words.index(word)

    def _read(self, audio):
        spectra = np.abs(np.fft.rfft(audio.reshape(-1, FRAME)))
        peaks = [int(each.argmax()) - FIRST_BIN if each.max() > 1 else -1 for each in spectra]
        held = [peak for peak, run in groupby(peaks) if len(list(run)) >= 3]
        return " ".join(self.words[peak] for peak in held if 0 <= peak < len(self.words))


class LoudnessDetector:
    def probability(self, frame):
        return float(rms(frame) > 0.005)


class ScriptedTurnModel:
    name = "scripted"
    probability = 1.0

    def finished(self, audio):
        return self.probability
