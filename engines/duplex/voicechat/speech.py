"""The voice: one text token in, 80 ms of sound out. It never sees the language model's state."""

import copy
from typing import Any

import mlx.core as mx
import numpy as np
from mlx_audio.codec.models.nemotron_voicechat import CausalConv1dCache

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.duplex.voicechat.speech_layers import VoicePromptCache
from sonia_tui.engines.duplex.voicechat.timeline import EOS, PAD

REST_BATCH = 8
CODEC_SETTLING_FRAMES = 24  # the decoder's convolutions reach 18 frames back


class SpeechStream:
    def __init__(self, tts: Any, context_frames: int) -> None:
        """It attends to the voice prompt and `context_frames` more; with 0, to everything."""
        self._tts = tts
        self._model = tts.tts_model
        self._context_frames = context_frames
        self._silence = tts.codec_silence_tokens.astype(mx.int32)[None, None]
        self._prompt_codes, caches = tts.initialize(batch_size=1, pad_id=PAD, eos_id=EOS)
        self._prompt = [cache.state for cache in caches]
        # Silent frames skip the codec, so each reply resumes from one that has decoded silence.
        self._codec = self._settled_codec = CausalConv1dCache()
        self._decode(mx.repeat(self._silence, CODEC_SETTLING_FRAMES, axis=1))
        mx.eval(self._prompt, self._settled_codec.cache)
        self.reset()

    def reset(self) -> None:
        self._caches = self._make_caches()
        for cache, (keys, values) in zip(self._caches, self._prompt, strict=True):
            cache.update_and_fetch(keys, values)
        self._codes = self._prompt_codes
        self._resting = 0
        self._settle_codec()

    def speak(self, token: int, refinement_steps: int) -> Audio:
        """A frame of the open turn, from its BOS to its EOS."""
        self._flush_rest()
        if token == EOS:
            self._codes = self._silence
            mx.eval(self._model.advance(EOS, self._silence, self._caches))
            fading = self._decode(self._silence)
            self._settle_codec()
            return fading
        self._model.config.num_iterations = refinement_steps
        self._codes, _ = self._model.generate_step(
            mx.array([[token]]),
            self._codes,
            self._caches,
            text_eos_id=EOS,
            silence_codes=self._silence,
            guidance_enabled=True,
        )
        return self._decode(self._codes)

    def rest(self, frames: int = 1) -> None:
        """Silent PADs between turns. They reach the model in batches."""
        self._resting += frames
        while self._resting >= REST_BATCH:
            self._advance_rest(REST_BATCH)

    def _flush_rest(self) -> None:
        if self._resting:
            self._advance_rest(self._resting)

    def _advance_rest(self, frames: int) -> None:
        previous = mx.concatenate([self._codes] + [self._silence] * (frames - 1), axis=1)
        mx.eval(self._model.advance(PAD, previous, self._caches))
        self._codes = self._silence
        self._resting -= frames

    def _decode(self, codes: mx.array) -> Audio:
        sound = self._tts.audio_codec.decode_step(codes.swapaxes(1, 2), self._codec)
        return np.array(sound[0, 0].astype(mx.float32))

    def _settle_codec(self) -> None:
        self._codec = CausalConv1dCache()
        self._codec.cache = copy.copy(self._settled_codec.cache)

    def _make_caches(self) -> list[Any]:
        if not self._context_frames:
            return list(self._model.make_cache())
        kept = self._tts.config.audio_prompt_frames
        size = min(kept + self._context_frames, self._model.config.sliding_window)
        return [VoicePromptCache(size, kept) for _ in self._prompt]
