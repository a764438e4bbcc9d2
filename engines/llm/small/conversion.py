"""Builds the int8 ONNX graph of a SmolLM2 or Granite 4.0 checkpoint, with NumPy alone.

Products are quickest with one scale for a whole row, but a few huge activations would then leave
no levels for the rest. So both sides of each product are first rotated, which spreads those evenly
and leaves the result as it is.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from sonia_tui.engines.llm.checkpoint import StoredTensor, described, weights_of
from sonia_tui.engines.models.graph import LARGEST_WEIGHT, Graph

_BLOCK = 32
_WEIGHTS = "weights.bin"
_PAGE = 4096


def convert(folder: Path, target: Path) -> None:
    target.mkdir()
    with (target / _WEIGHTS).open("wb") as file:
        graph = _Decoder(described(folder, "config"), weights_of(folder), file)
        graph.build()
    graph.save(target / "model.onnx")


class _Decoder(Graph):
    """Takes embedded tokens, and past keys and values. Gives logits for the rows `wanted`."""

    def __init__(
        self, config: Mapping[str, Any], stored: Mapping[str, StoredTensor], file: BinaryIO
    ) -> None:
        super().__init__({}, config["num_attention_heads"])
        self._config, self._stored, self._file = config, stored, file

    def build(self) -> None:
        config, value = self._config, self.input("tokens")
        lengths = [self.input(name, TensorProto.INT32) for name in ("last", "length")]
        rotations = [self.input(name) for name in ("cosines", "sines")]
        share, presents = config.get("residual_multiplier", 1), []
        for index in range(config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            parts = [f"{layer}.self_attn.{each}_proj" for each in "qkv"]
            packed = self._product(self._normed(value, f"{layer}.input_layernorm"), parts)
            past = [self.input(f"past_{2 * index + n}") for n in range(2)]
            presents += [f"present_{2 * index + n}" for n in range(2)]
            mixed = self.add(
                "GroupQueryAttention", packed, "", "", *past, *lengths, *rotations,
                also=presents[-2:], num_heads=self.heads, do_rotary=1,
                kv_num_heads=config["num_key_value_heads"],
                scale=float(config.get("attention_multiplier", 0)),  # 0 is the usual one
            )  # fmt: skip
            mixed = self._product(mixed, [f"{layer}.self_attn.o_proj"], share)
            value = self.add("Add", value, mixed)
            value = self.add("Add", value, self._feed_forward(value, layer, share))
        value = self.add("Gather", value, self.input("wanted", TensorProto.INT64), axis=1)
        head = "lm_head" if "lm_head" in self._stored else "model.embed_tokens"
        scale = 1 / config.get("logits_scaling", 1)
        logits = self._product(self._normed(value, "model.norm"), [head], scale)
        self.output(logits, *presents)

    def _feed_forward(self, value: str, layer: str, share: float) -> str:
        normed = self._normed(value, f"{layer}.post_attention_layernorm")
        both = self._product(normed, [f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj"])
        gate = self.add("Split", both, also=[f"{layer}.up"], axis=-1, num_outputs=2)
        wide = self.add("Mul", self.add("QuickGelu", gate, alpha=1.0), f"{layer}.up")  # SiLU
        return self._product(wide, [f"{layer}.mlp.down_proj"], share)

    def _normed(self, value: str, key: str) -> str:
        scale, epsilon = self.constant(self._stored[key].read()), self._config["rms_norm_eps"]
        return self.add("SimplifiedLayerNormalization", value, scale, axis=-1, epsilon=epsilon)

    def _product(self, value: str, keys: Sequence[str], factor: float = 1) -> str:
        """With the weights of all `keys` side by side, times `factor`."""
        tensors = [self._stored[key] for key in keys]
        pieces = (piece for each in tensors for piece in each.pieces())
        rounded = (_rounded(_rotated(each.read())) for each in pieces)
        levels, scales = map(np.concatenate, zip(*rounded, strict=True))
        levelled, peak = self._levelled(self._rotation(value, tensors[0].shape[1]))
        step, zero = self.constant(np.array(1 / 127, "f")), self.constant(np.array(128, "B"))
        product = self.add(
            "MatMulIntegerToFloat", self.add("QuantizeLinear", levelled, step, zero),
            self._on_disk(levels.T), step, self.constant(scales * factor), zero,
        )  # fmt: skip
        return self.add("Mul", product, peak)

    def _rotation(self, value: str, width: int) -> str:
        """As `_rotated`."""
        blocks = self.add("Reshape", value, self.constant(np.array([-1, width // _BLOCK, _BLOCK])))
        blocks = self.add("MatMul", blocks, self.constant(_hartley(_BLOCK)))
        blocks = self.add("MatMul", self.constant(_hartley(width // _BLOCK)), blocks)
        return self.add("Reshape", blocks, self.constant(np.array([1, -1, width])))

    def _on_disk(self, values: NDArray[Any]) -> str:
        """So that neither building nor loading holds a second copy of the model."""
        offset = self._file.seek(-self._file.tell() % _PAGE, 1)
        self._file.write(values.tobytes())
        return self.external(values, _WEIGHTS, offset)


def _hartley(size: int) -> NDArray[np.float32]:
    """An orthogonal matrix of any size, with no large entry."""
    angles = 2 * np.pi * np.outer(np.arange(size), np.arange(size)) / size
    return np.asarray((np.cos(angles) + np.sin(angles)) / size**0.5, np.float32)


def _rotated(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Within blocks and then across them, which costs far less than one large matrix."""
    blocks = rows.reshape(len(rows), -1, _BLOCK) @ _hartley(_BLOCK)
    return np.reshape(_hartley(blocks.shape[1]) @ blocks, rows.shape)


def _rounded(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / LARGEST_WEIGHT
    return np.rint(rows / scales[:, None]).astype(np.int8), scales
