"""mlx-audio's speech layers, without the work that they repeat every frame."""

from functools import cached_property, lru_cache
from typing import Any

import mlx.core as mx
from mlx_audio.lm.models.cache import RotatingKVCache
from mlx_audio.lm.sample_utils import apply_top_p
from mlx_audio.sts.models.nemotron_voicechat.tts import EARTTSModel, MoGHead

from sonia_tui.engines.duplex.voicechat.rows import dense_rows

CACHED_TOKENS = 4096


class LeanMixtureHead(MoGHead):  # type: ignore[misc]
    def infer(
        self, inputs: mx.array, *, guidance_scale: float, top_p: float
    ) -> tuple[mx.array, mx.array]:
        """For one guided frame. Projects the mean of the chosen component, not all 1,024."""
        for layer in self.mlp_stack:
            inputs = layer(inputs)
        guided = inputs[:1] + guidance_scale * (inputs[:1] - inputs[1:])
        chances = mx.log(mx.softmax(self.proj_logits(guided), axis=-1))
        component = mx.random.categorical(apply_top_p(chances, top_p)).reshape(1)
        rows = dense_rows(self.proj_mus, component * self.low_rank + mx.arange(self.low_rank))
        mean = guided @ rows.T @ self.low_mat[component].swapaxes(1, 2)
        log_std = mx.maximum(self.proj_logs(guided), self.min_log_std)
        return mean * mx.exp(log_std) + self.proj_else(guided), log_std


class LeanSpeechModel(EARTTSModel):  # type: ignore[misc]
    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.mog_head = LeanMixtureHead(config)
        self.token_conditioning = lru_cache(CACHED_TOKENS)(self._encode_token)

    @cached_property
    def _padded_codebooks(self) -> mx.array:
        """With a row of zeros for the code that means "not chosen yet"."""
        return mx.pad(self.rvq_embs, ((0, 0), (0, 1), (0, 0)))

    def depthsum_embedding(self, codes: mx.array) -> mx.array:
        return self._padded_codebooks[mx.arange(codes.shape[-1]), codes].sum(axis=-2)

    def _conditioning(self, tokens: mx.array, mask: mx.array, guidance_enabled: bool) -> mx.array:
        if tokens.size > 1:  # the voice prompt
            return super()._conditioning(tokens, mask, guidance_enabled)
        return self.token_conditioning(tokens.item())

    def _encode_token(self, token: int) -> mx.array:
        """One row for the token, and one without text to guide it against."""
        return super()._conditioning(mx.array([[token]]), mx.array([[True]]), True)

    def advance(self, token: int, previous_codes: mx.array, caches: list[Any]) -> mx.array:
        """Take one position for each frame of codes, all with this token, and generate nothing."""
        sound = self.embed_code(self.depthsum_embedding(previous_codes))
        inputs = self.gated_fusion_audio_text(sound, self.token_conditioning(token))
        return self.backbone(None, cache=caches, input_embeddings=inputs)


class VoicePromptCache(RotatingKVCache):  # type: ignore[misc]
    """The voice prompt and the latest frames.

    Once it is full, the inherited mask for several frames hides the start of the prompt.
    """

    def make_mask(self, count: int, **_: object) -> mx.array | None:
        if count == 1:
            return None
        keys = mx.arange(min(self.offset, self.max_size - 1) + count)
        queries = keys[-count:, None]
        recent = keys > queries - (self.max_size - self.keep)
        return (keys <= queries) & (recent | (keys < self.keep))
