"""Proves a recogniser on a synthesised phrase."""

import re
import time
from collections.abc import Callable
from difflib import SequenceMatcher

import numpy as np

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE, Recogniser, Voice
from sonia_tui.engines.speech.voices.sound import resampled

# A voice says nothing the same way twice, and it may be good at only one of the languages.
_TRIES = ((LANGUAGES[0], 1.0), *((language, 0.9) for language in LANGUAGES))
# Whisper base slips on a word or two in one try of 20. A broken model gets next to none right.
_LIKENESS = 0.6
_LEAD_IN = np.zeros(SPEAKING_RATE // 5, np.float32)


def warm_up(recogniser: Recogniser, probe: Callable[[], Voice]) -> float:
    """Compute time over audio time. Raises SoniaError if it gets most of the phrase wrong."""
    for language, speed in _TRIES:
        phrase = tr_in(language, "speech.warm_up_phrase")
        try:
            spoken = np.concatenate([_LEAD_IN, *probe().speak(phrase, language, speed)])
        except SoniaError:  # with no voice there is no proof, which is no reason to go deaf too
            return _timed(recogniser, np.zeros(2 * HEARING_RATE, np.float32), language)[1]
        audio = resampled(spoken, SPEAKING_RATE, HEARING_RATE)
        heard, rtf = _timed(recogniser, audio, language)
        if SequenceMatcher(a=_words(heard), b=_words(phrase)).ratio() >= _LIKENESS:
            # A first run also pays for setting up.
            return rtf if rtf < 1 else min(rtf, _timed(recogniser, audio, language)[1])
    raise SoniaError(tr("speech.misheard", model=recogniser.name, phrase=phrase, heard=heard))


def _timed(recogniser: Recogniser, audio: Audio, language: Language) -> tuple[str, float]:
    began = time.perf_counter()
    heard = recogniser.begin(language).transcribe(audio)
    return heard.text, (time.perf_counter() - began) * HEARING_RATE / len(audio)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
