"""Kokoro on onnxruntime: one network, and a small file of styles for each voice."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sonia_tui.config.languages import DEFAULT_LANGUAGE, LANGUAGES, Language, voice_data
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import onnx_session, unusable
from sonia_tui.engines.speech.voices.phonemes import ACCENTS, phonemes
from sonia_tui.engines.speech.voices.sound import at_rate

VOICES = (
    "af_alloy", "af_aoede", "af_bella", "af_heart", "af_jessica", "af_kore", "af_nicole", "af_nova",
    "af_river", "af_sarah", "af_sky", "am_adam", "am_echo", "am_eric", "am_fenrir", "am_liam",
    "am_michael", "am_onyx", "am_puck", "am_santa", "bf_alice", "bf_emma", "bf_isabella", "bf_lily",
    "bm_daniel", "bm_fable", "bm_george", "bm_lewis", "if_sara", "im_nicola",
)  # fmt: skip

_RATE = 24_000
_STYLES = (510, 1, 256)  # one for each length of input, which that also bounds


class Kokoro:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        try:
            self._ids: dict[str, int] = json.loads(tokenizer.read_bytes())["model"]["vocab"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise unusable(tokenizer, error) from error
        self._session = onnx_session(weights, this_machine().speech_threads)

    def run(self, spelt: str, styles: Audio, speed: float) -> Audio:
        ids = [self._ids[phoneme] for phoneme in spelt if phoneme in self._ids]
        inputs = {
            "input_ids": np.array([[0, *ids, 0]], np.int64),
            "style": styles[len(ids)],
            "speed": np.array([speed], np.float32),
        }
        return np.asarray(self._session.run(None, inputs)[0], np.float32).ravel()


class KokoroSpeaker:
    def __init__(self, network: Kokoro, styles: Path) -> None:
        try:
            self._styles = np.fromfile(styles, np.float32).reshape(_STYLES)
        except (OSError, ValueError) as error:
            raise unusable(styles, error) from error
        self._network = network
        self.name = f"kokoro {styles.stem}"
        self.language: Language = DEFAULT_LANGUAGE
        self._accents = dict(ACCENTS)
        for language in LANGUAGES:
            if accent := voice_data(language)["kokoro_accents"].get(styles.stem[:1]):
                self.language, self._accents[language] = language, accent
                break

    def render(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        spelt = phonemes(text, language, self._accents[language])
        for espeak, kokoro in voice_data(language)["kokoro_respellings"].items():
            spelt = spelt.replace(espeak, kokoro)
        pieces = re.findall(r"\S.{0,499}(?= |$)|\S{500}", spelt)
        return at_rate((self._network.run(p, self._styles, speed) for p in pieces), _RATE)
