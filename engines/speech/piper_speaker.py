"""A Piper voice on onnxruntime."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import onnx_session, save_optimised, unusable
from sonia_tui.engines.speech.contract import SPEAKING_RATE
from sonia_tui.engines.speech.phonemes import ACCENTS, phonemes
from sonia_tui.engines.speech.sound import resampled

_PEAK = 0.8  # its raw level differs from voice to voice


class PiperSpeaker:
    def __init__(self, weights: Path, settings: Settings) -> None:
        import onnxruntime
        from piper import PiperConfig, PiperVoice

        described = weights.with_name(f"{weights.name}.json")
        try:
            config = PiperConfig.from_dict(json.loads(described.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise unusable(described, error) from error
        name = f"onnxruntime-{onnxruntime.__version__}.onnx"
        graph = converted(settings, weights, name, partial(save_optimised, weights))
        session = onnx_session(graph, this_machine().speech_threads, is_optimised=True)
        self._voice = PiperVoice(session, config)
        self.name = weights.stem
        self.language: Language = "it" if config.espeak_voice == "it" else "en"

    def render(self, text: str, language: Language, speed: float) -> Audio:
        from piper import SynthesisConfig

        config = self._voice.config
        is_native = config.espeak_voice.startswith(language)
        spelt = phonemes(text, language, config.espeak_voice if is_native else ACCENTS[language])
        known = [phoneme for phoneme in spelt if phoneme in config.phoneme_id_map]
        if not known:
            return np.zeros(0, np.float32)
        pace = SynthesisConfig(length_scale=config.length_scale / speed)
        ids = self._voice.phonemes_to_ids(known)
        audio = np.asarray(self._voice.phoneme_ids_to_audio(ids, pace), np.float32)
        audio *= _PEAK / max(float(np.abs(audio).max()), 0.1)
        return resampled(audio, config.sample_rate, SPEAKING_RATE)
