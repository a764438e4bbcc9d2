"""Mimi, one 80 ms frame at a time: 1,920 samples to 8 codes and back."""

import re
from dataclasses import replace
from pathlib import Path

import mlx.core as mx
import numpy as np
from mlx_audio.codec.models.mimi.mimi import Mimi, MimiConfig, mimi_202407
from mlx_audio.lm.models.cache import RotatingKVCache

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.duplex.personaplex.streams import CODEBOOKS, Tokens
from sonia_tui.engines.duplex.weights import Weights, read_weights, unreadable

HEAD_WIDTH = 64


class Codec:
    def __init__(self, path: Path) -> None:
        """`path` holds Mimi under Kyutai's names."""
        try:
            self._mimi = Mimi(_config(read_weights(path)))
            self._mimi.load_pytorch_weights(str(path), strict=True)
            del self._mimi.quantizer.rvq_rest.vq.layers[CODEBOOKS - 1 :]
            mx.eval(self._mimi.parameters())
        except (KeyError, ValueError, RuntimeError) as error:
            raise unreadable(path, str(error).partition("\n")[0]) from error
        self.reset()

    def reset(self) -> None:
        mimi = self._mimi
        for part in (mimi.encoder, mimi.downsample, mimi.upsample, mimi.decoder):
            part.reset_state()
        # The stock caches grow for ever, though attention never looks past the context.
        sizes = mimi.cfg.transformer
        mimi.encoder_cache = [RotatingKVCache(sizes.context) for _ in range(sizes.num_layers)]
        mimi.decoder_cache = [RotatingKVCache(sizes.context) for _ in range(sizes.num_layers)]

    def encode(self, samples: Audio) -> Tokens:
        return np.array(self._mimi.encode_step(mx.array(samples)[None, None])[0, :, 0], np.int32)

    def decode(self, codes: Tokens) -> Audio:
        samples = self._mimi.decode_step(mx.array(codes)[None, :, None])[0, 0]
        return np.array(mx.clip(samples, -1, 1).astype(mx.float32))


def _config(weights: Weights) -> MimiConfig:
    """The file comes with no config, so the sizes are those of its tensors."""

    def count(pattern: str) -> int:
        return sum(bool(re.fullmatch(pattern, name)) for name in weights)

    codebooks = count(r"quantizer\..*\.embedding_sum")
    stock = mimi_202407(max(codebooks, CODEBOOKS))
    feed_forward, width = weights["encoder_transformer.transformer.layers.0.linear1.weight"].shape
    filters = len(weights["encoder.model.0.conv.conv.weight"])
    return replace(
        stock,
        quantizer_dim=len(weights["quantizer.rvq_first.input_proj.weight"]),
        seanet=replace(stock.seanet, dimension=width, nfilters=filters),
        transformer=replace(
            stock.transformer,
            d_model=width,
            num_heads=width // HEAD_WIDTH,
            num_layers=count(r"encoder_transformer\..*\.linear1\.weight"),
            dim_feedforward=feed_forward,
            gelu="erf",
        ),
    )
