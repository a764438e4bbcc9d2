"""Proves a recogniser on a synthesised phrase, and times it."""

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
_SINCE_CAPTION = 3 * HEARING_RATE // 8


def warm_up(
    recogniser: Recogniser, probe: Callable[[], Voice], trusts_voice: bool = False
) -> float:
    """Compute time over audio time. Raises SoniaError if it mishears a voice that is trusted."""
    misheard = None
    for language, speed in _TRIES:
        try:
            audio = spoken_phrase(probe, language, speed)
        except SoniaError:  # with no voice there is no proof, which is no reason to go deaf too
            misheard = None
            break
        phrase = tr_in(language, "speech.warm_up_phrase")
        heard, rtf = _timed(recogniser, audio, language)
        if SequenceMatcher(a=_words(heard), b=_words(phrase)).ratio() >= _LIKENESS:
            # A first run also pays for setting up.
            return rtf if rtf < 1 else min(rtf, _timed(recogniser, audio, language)[1])
        misheard = tr("speech.misheard", model=recogniser.name, phrase=phrase, heard=heard)
    if misheard and trusts_voice:
        raise SoniaError(misheard)
    return _timed(recogniser, np.zeros(2 * HEARING_RATE, np.float32), LANGUAGES[0])[1]


def spoken_phrase(
    probe: Callable[[], Voice], language: Language = LANGUAGES[0], speed: float = 1.0
) -> Audio:
    blocks = probe().speak(tr_in(language, "speech.warm_up_phrase"), language, speed)
    return resampled(np.concatenate([_LEAD_IN, *blocks]), SPEAKING_RATE, HEARING_RATE)


def delay(recogniser: Recogniser, audio: Audio) -> float:
    """From the end of these words to their transcript. As in a turn, a caption came before."""
    utterance = recogniser.begin(LANGUAGES[0])
    utterance.caption(audio[: max(len(audio) - _SINCE_CAPTION, len(audio) // 2)])
    began = time.perf_counter()
    utterance.transcribe(audio)
    return time.perf_counter() - began


def _timed(recogniser: Recogniser, audio: Audio, language: Language) -> tuple[str, float]:
    began = time.perf_counter()
    heard = recogniser.begin(language).transcribe(audio)
    return heard.text, (time.perf_counter() - began) * HEARING_RATE / len(audio)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
