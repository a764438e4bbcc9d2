"""Reads checkpoints into MLX modules, and refuses any that does not fit exactly."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import mlx.core as mx
import mlx.nn as nn
from mlx.utils import tree_flatten

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr

Weights = dict[str, mx.array]

NAMES_SHOWN = 3
GROUP_SIZES = (32, 64, 128)
BITS = (2, 3, 4, 5, 6, 8)


def unreadable(path: Path, cause: object) -> SoniaError:
    return SoniaError(tr("duplex.unreadable", path=path, cause=cause))


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise unreadable(path, error) from error


def read_config(path: Path) -> dict[str, Any]:
    if not isinstance(config := read_json(path), dict):
        raise unreadable(path, tr("duplex.not_an_object"))
    return config


def read_weights(path: Path) -> Weights:
    """The tensors of a safetensors file. Each is read from disk when first evaluated."""
    try:
        weights = mx.load(str(path), format="safetensors")
    except (RuntimeError, ValueError) as error:
        raise unreadable(path, error) from error
    assert isinstance(weights, dict)
    return weights


def load_strictly(model: nn.Module, weights: Mapping[str, mx.array], source: Path) -> None:
    """Fill `model` with `weights`. A layer that has `.scales` among them becomes quantised."""
    nn.quantize(model, class_predicate=lambda path, layer: _packing(path, layer, weights))
    expected = dict(tree_flatten(model.parameters()))
    misshapen = [
        f"{name} {weights[name].shape} ≠ {tensor.shape}"
        for name, tensor in expected.items()
        if name in weights and weights[name].shape != tensor.shape
    ]
    faults = [
        tr(key, count=len(names), names=_first_of(names))
        for key, names in (
            ("duplex.missing_tensors", expected.keys() - weights.keys()),
            ("duplex.extra_tensors", weights.keys() - expected.keys()),
            ("duplex.misshapen_tensors", misshapen),
        )
        if names
    ]
    if faults:
        raise SoniaError(tr("duplex.wrong_weights", path=source, faults="; ".join(faults)))
    model.load_weights(list(weights.items()))
    model.eval()
    try:
        mx.eval(model.parameters())
    except RuntimeError as error:
        raise unreadable(source, error) from error


def cast_dense(weights: Weights, stored: mx.Dtype, wanted: mx.Dtype) -> Weights:
    """The scales and biases of quantised layers stay as they were when the weights were packed."""
    return {
        name: tensor.astype(wanted)
        if tensor.dtype == stored and not name.endswith((".scales", ".biases"))
        else tensor
        for name, tensor in weights.items()
    }


def _packing(path: str, layer: nn.Module, weights: Mapping[str, mx.array]) -> dict[str, int] | bool:
    """The group size and bits follow from how much narrower the stored tensors are."""
    packed, scales = weights.get(f"{path}.weight"), weights.get(f"{path}.scales")
    if packed is None or scales is None or not hasattr(layer, "to_quantized"):
        return False
    width = layer.weight.shape[-1]
    group_size, bits = width / scales.shape[-1], packed.shape[-1] * 32 / width
    if group_size not in GROUP_SIZES or bits not in BITS:
        return False  # it is then reported as misshapen
    return {"group_size": int(group_size), "bits": int(bits)}


def _first_of(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:NAMES_SHOWN]) + (", …" if len(names) > NAMES_SHOWN else "")
