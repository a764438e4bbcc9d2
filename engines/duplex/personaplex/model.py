"""The language model: a temporal transformer over steps, and a small one over codebooks."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import mlx.core as mx
import mlx.nn as nn
from mlx_audio.codec.models.mimi.modules.transformer import Transformer, TransformerConfig
from mlx_audio.lm.models.cache import KVCache, RotatingKVCache

from sonia_tui.engines.duplex.personaplex.bundle import Layout, Sizes
from sonia_tui.engines.duplex.personaplex.streams import CODEBOOKS, CODES, Tokens
from sonia_tui.engines.duplex.weights import Weights, cast_dense, load_strictly, read_weights

FEED_FORWARD_SCALE = 4.125


def _transformer(dim: int, heads: int, layers: int, window: int, positions: str) -> Transformer:
    """Mimi's class, since mlx-audio's Moshi transformer has no causal mask for a prefill."""
    return Transformer(
        TransformerConfig(
            d_model=dim,
            num_heads=heads,
            num_layers=layers,
            dim_feedforward=int(FEED_FORWARD_SCALE * dim),
            context=window,
            max_seq_len=window,
            positional_embedding=positions,
            max_period=10_000,
            norm="rms_norm",
            causal=True,
            norm_first=True,
            gating=True,
            bias_ff=False,
            bias_attn=False,
            layer_scale=None,
            kv_repeat=1,
            cross_attention=False,
            use_conv_block=False,
            use_conv_bias=False,
            conv_layout=False,
            conv_kernel_size=3,
        )
    )


class _CodebookStep(nn.Module):  # type: ignore[misc]
    """The depformer has weights of its own for each codebook."""

    def __init__(self, sizes: Sizes, previous_ids: int) -> None:
        super().__init__()
        dim, heads = sizes.depformer_dim, sizes.depformer_num_heads
        self.project = nn.Linear(sizes.dim, dim, bias=False)
        self.embed = nn.Embedding(previous_ids + 1, dim)
        self.transformer = _transformer(dim, heads, sizes.depformer_num_layers, CODEBOOKS, "none")
        self.head = nn.Linear(dim, CODES, bias=False)


class _HalfScaledLinear(nn.QuantizedLinear):  # type: ignore[misc]
    """Keeps float16 scales as stored. MLX would widen them for bfloat16 input, in every call."""

    def __call__(self, inputs: mx.array) -> mx.array:
        peak = mx.maximum(mx.abs(inputs).max(axis=-1, keepdims=True), 1e-20)
        return super().__call__((inputs / peak).astype(mx.float16)).astype(inputs.dtype) * peak


class _DepthCache(KVCache):  # type: ignore[misc]
    step = CODEBOOKS  # it lives for one frame, so the usual 256 places would be wasted


class Model(nn.Module):  # type: ignore[misc]
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        # The reference shows each step itself and the `context - 2` steps before it.
        self.window = sizes.context - 1
        self.text_emb = nn.Embedding(sizes.text_card + 1, sizes.dim)
        self.emb = [nn.Embedding(CODES + 1, sizes.dim) for _ in range(2 * CODEBOOKS)]
        self.transformer = _transformer(
            sizes.dim, sizes.num_heads, sizes.num_layers, self.window, "rope"
        )
        self.out_norm = nn.RMSNorm(sizes.dim, 1e-8)
        self.text_linear = nn.Linear(sizes.dim, sizes.text_card, bias=False)
        previous_ids = [sizes.text_card] + [CODES] * (CODEBOOKS - 1)
        self.steps = [_CodebookStep(sizes, ids) for ids in previous_ids]

    def new_cache(self) -> list[RotatingKVCache]:
        return [RotatingKVCache(self.window) for _ in self.transformer.layers]

    def embed(self, steps: Tokens) -> mx.array:
        """(steps, 17) tokens as (steps, dim)."""
        ids = mx.array(steps)
        audio = (table(ids[:, stream]) for stream, table in enumerate(self.emb, 1))
        return sum(audio, self.text_emb(ids[:, 0]))

    def advance(self, inputs: mx.array, cache: list[RotatingKVCache]) -> mx.array:
        """The hidden state after each of (steps, dim) inputs."""
        # A single step may see the whole cache, which saves building a mask in every layer.
        mask = "causal" if len(inputs) == 1 else None
        inputs = inputs[None].astype(self.out_norm.weight.dtype)
        return self.out_norm(self.transformer(inputs, cache, mask))[0]

    def agent_codes(
        self, hidden: mx.array, text: mx.array, choose: Callable[[int, mx.array], mx.array]
    ) -> mx.array:
        """One code for each codebook, which `choose` picks from that codebook's logits."""
        cache = [_DepthCache() for _ in self.steps[0].transformer.layers]
        tokens = [text]
        for codebook, step in enumerate(self.steps):
            inputs = (step.project(hidden) + step.embed(tokens[-1]))[None, None]
            logits = step.head(step.transformer(inputs, cache, "causal"))[0, 0]
            tokens.append(choose(codebook, logits))
        return mx.stack(tokens[1:])


def read_layout(folder: Path, layout: Layout) -> Weights:
    """Either layout's tensors under NVIDIA's names."""
    return {
        prefix + name if name.startswith("layers.") else name: tensor
        for file, prefix in layout.weights.items()
        for name, tensor in read_weights(folder / file).items()
    }


def load_model(weights: Weights, sizes: Sizes, source: Path) -> Model:
    """It runs in bfloat16, as trained: float16 overflows at 65,504."""
    model = Model(sizes)
    placed = (pair for item in weights.items() for pair in _placed(*item, sizes.depformer_dim))
    load_strictly(model, cast_dense(dict(placed), mx.float16, mx.bfloat16), source)
    for layer in model.modules():
        if isinstance(layer, nn.QuantizedLinear) and layer.scales.dtype == mx.float16:
            layer.__class__ = _HalfScaledLinear
    return model


# The depformer's tensors that belong to one step: their name there, and the step of number 0.
_NUMBERED = (
    (r"depformer_in\.(?P<step>\d+)\.(?P<part>\w+)", r"project.\g<part>", 0),
    (r"depformer_emb\.(?P<step>\d+)\.(?P<part>\w+)", r"embed.\g<part>", 1),
    (r"linears\.(?P<step>\d+)\.(?P<part>\w+)", r"head.\g<part>", 0),
    (
        r"depformer\.(?P<layer>layers\.\d+\.gating)\.(?P<step>\d+)\.(?P<part>.+)",
        r"transformer.\g<layer>.\g<part>",
        0,
    ),
)


def _placed(name: str, tensor: mx.array, depformer_dim: int) -> Iterator[tuple[str, mx.array]]:
    """Where a stored tensor goes. Depformer steps 8 to 15 predict the user, and are left out."""
    name = re.sub(r"_proj_(weight|scales|biases)$", r"_proj.\1", name)
    if name.endswith(".alpha"):
        name, tensor = name.removesuffix("alpha") + "weight", tensor.flatten()
    for pattern, template, first_step in _NUMBERED:
        if match := re.fullmatch(pattern, name):
            step = int(match["step"]) + first_step
            if step < CODEBOOKS:
                yield f"steps.{step}.{match.expand(template)}", tensor
            return
    if not name.startswith("depformer."):
        yield name.replace("depformer_text_emb.", "steps.0.embed."), tensor
        return
    rows = depformer_dim * (3 if ".in_proj." in name else 1)
    for step in range(CODEBOOKS):  # norms are shared; attention stacks its steps by rows
        own = tensor[step * rows : (step + 1) * rows] if ".self_attn." in name else tensor
        yield name.replace("depformer.", f"steps.{step}.transformer."), mx.contiguous(own)
