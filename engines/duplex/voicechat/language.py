"""The language model, which hears the user and writes the text and function channels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import mlx.core as mx
from mlx_audio.lm.models.cache import KVCache

from sonia_tui.engines.duplex.voicechat.rows import dense_rows
from sonia_tui.engines.duplex.voicechat.timeline import BOS, CALL_START, EOS, PAD

PROMPT_CHUNK = 64


@dataclass(frozen=True)
class Memory:
    """All that the model knew at one position.

    Attention caches only ever grow, so it shares them with the running model and keeps a length.
    """

    layers: tuple[Any, ...]  # an attention cache, or a Mamba layer's arrays
    positions: int
    text: int
    function: int

    @property
    def size(self) -> int:
        recurrent = (layer for layer in self.layers if isinstance(layer, tuple))
        return sum(array.nbytes for arrays in recurrent for array in arrays)


class LanguageStream:
    """`text` and `function` are the last position's tokens, which feed the next one."""

    text: int
    function: int

    def __init__(self, stt: Any) -> None:
        self._stt = stt
        # The full head has 131,072 rows. A call can only start if this row beats PAD's.
        self._probe = dense_rows(stt.function_head, mx.array([PAD, CALL_START]))
        self._empty()

    def prime(self, prompt: Sequence[int]) -> None:
        """Start again from a system prompt, which takes the place of sound."""
        self._empty()
        tokens = [BOS, *prompt, EOS]
        for start in range(0, len(tokens), PROMPT_CHUNK):
            chunk = tokens[start : start + PROMPT_CHUNK]
            self.prefill([self._embed(chunk)], [PAD] * len(chunk))

    def step(self, sound: mx.array) -> mx.array:
        """Take one position. The caller then sets its `text` and `function`."""
        return self._advance(sound, [self.text], [self.function])

    def prefill(self, sounds: Sequence[mx.array], functions: Sequence[int]) -> mx.array:
        """Take several positions in one causal pass: no text, and these function tokens."""
        texts = [self.text] + [PAD] * (len(functions) - 1)
        sound = mx.concatenate(list(sounds), axis=1)
        hidden = self._advance(sound, texts, [self.function, *functions[:-1]])
        self.text, self.function = PAD, functions[-1]
        mx.eval(hidden, [cache.state for cache in self._caches if not isinstance(cache, KVCache)])
        return hidden

    def best_text(self, hidden: mx.array) -> int:
        return int(mx.argmax(self._stt.lm_head(hidden)))

    def best_function(self, hidden: mx.array) -> int:
        return int(mx.argmax(self._stt.function_head(hidden)))

    def probe(self, hidden: mx.array) -> mx.array:
        """The function head's logits for PAD and CALL_START."""
        return self._probe @ hidden.reshape(-1)

    def may_call(self, hidden: mx.array) -> bool:
        return bool(mx.argmax(self.probe(hidden)))

    def save(self) -> Memory:
        layers = tuple(c if isinstance(c, KVCache) else tuple(c.state) for c in self._caches)
        return Memory(layers, self._positions, self.text, self.function)

    def restore(self, memory: Memory) -> None:
        self._caches = self._stt.make_cache()
        for cache, saved in zip(self._caches, memory.layers, strict=True):
            if isinstance(cache, KVCache):
                cache.update_and_fetch(*(past[:, :, : memory.positions] for past in saved.state))
            else:
                cache.state = list(saved)
        self._positions, self.text, self.function = memory.positions, memory.text, memory.function

    def _empty(self) -> None:
        self._caches = self._stt.make_cache()
        self._positions = 0
        self.text = self.function = PAD

    def _advance(self, sound: mx.array, texts: list[int], functions: list[int]) -> mx.array:
        config = self._stt.config
        fused = (
            config.text_channel_weight * self._embed(texts)
            + config.audio_channel_weight * sound
            + config.function_channel_weight * self._embed(functions)
        )
        self._positions += len(texts)
        hidden = self._stt.llm(input_embeddings=fused, cache=self._caches)[:, -1:]
        mx.async_eval(hidden)  # a position whose tokens are forced reads no head
        return hidden

    def _embed(self, tokens: Sequence[int]) -> mx.array:
        return self._stt.embed_tokens(mx.array([list(tokens)])).astype(mx.float32)
