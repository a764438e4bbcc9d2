"""A Piper voice on onnxruntime."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sonia_tui.config.languages import DEFAULT_LANGUAGE, LANGUAGES, Language
from sonia_tui.config.settings import Settings
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import onnx_session, unusable
from sonia_tui.engines.speech.voices.phonemes import ACCENTS, phonemes
from sonia_tui.engines.speech.voices.sound import at_rate

_PEAK = 0.8  # its raw level differs from voice to voice
_FIRST_FRAMES = 20  # about a quarter of a second; each later run is twice as long
_OVERLAP_FRAMES = 10  # as far as the vocoder looks to either side


class PiperSpeaker:
    def __init__(self, weights: Path, settings: Settings) -> None:
        import onnxruntime
        from piper import PiperConfig

        def split(target: Path) -> None:
            from sonia_tui.engines.speech.voices.piper_conversion import split_piper

            split_piper(weights, target)

        described = weights.with_name(f"{weights.name}.json")
        try:
            self._config = PiperConfig.from_dict(json.loads(described.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise unusable(described, error) from error
        halves = converted(settings, weights, f"onnxruntime-{onnxruntime.__version__}", split)
        # Half, for the language model is still writing. But on two cores that waits either way.
        threads = max(min(2, this_machine().cores), this_machine().speech_threads // 2)
        self._plan = onnx_session(halves / "plan.onnx", threads, is_optimised=True)
        self._vocoder = onnx_session(halves / "vocoder.onnx", threads, is_optimised=True)
        self._loudest = 0.1
        self.name = weights.stem
        code = self._config.espeak_voice.partition("-")[0]
        self.language: Language = code if code in LANGUAGES else DEFAULT_LANGUAGE

    def render(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        from piper.phoneme_ids import phonemes_to_ids

        config = self._config
        is_native = config.espeak_voice.startswith(language)
        spelt = phonemes(text, language, config.espeak_voice if is_native else ACCENTS[language])
        if known := [phoneme for phoneme in spelt if phoneme in config.phoneme_id_map]:
            ids = phonemes_to_ids(known, config.phoneme_id_map)
            scales = [config.noise_scale, config.length_scale / speed, config.noise_w_scale]
            speaker = (
                {"sid": np.array([config.default_speaker_id])} if config.num_speakers > 1 else {}
            )
            inputs = {
                "input": np.array([ids]),
                "input_lengths": np.array([len(ids)]),
                "scales": np.array(scales, np.float32),
            }
            frames = self._plan.run(None, inputs | speaker)[0]
            yield from at_rate(self._vocode(frames, speaker), config.sample_rate)

    def _vocode(self, frames: Audio, speaker: Mapping[str, Any]) -> Iterator[Audio]:
        name, start, count = self._vocoder.get_inputs()[0].name, 0, _FIRST_FRAMES
        while start < frames.shape[-1]:
            before = min(start, _OVERLAP_FRAMES)
            run = frames[..., start - before : start + count + _OVERLAP_FRAMES]
            sound = self._vocoder.run(None, {name: run, **speaker})[0].reshape(run.shape[-1], -1)
            sound = sound[before : before + count].ravel()
            self._loudest = max(self._loudest, float(np.abs(sound).max()))
            yield sound * (_PEAK / self._loudest)
            start, count = start + count, 2 * count
