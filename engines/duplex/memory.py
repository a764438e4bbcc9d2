"""Bounds what MLX keeps, and gives a model's memory back."""

import gc

import mlx.core as mx
import mlx.nn as nn
from mlx.utils import tree_map

CACHE_BYTES = 512 * 2**20  # of freed buffers, which MLX would otherwise keep by the gigabyte
WIRED_SHARE = 0.9


def set_limits() -> None:
    mx.set_cache_limit(CACHE_BYTES)
    if mx.metal.is_available():  # or macOS may page the weights out between frames
        mx.set_wired_limit(int(WIRED_SHARE * mx.device_info()["max_recommended_working_set_size"]))


def release(network: nn.Module | None) -> None:
    """Emptied in place, since a tool's thread may still hold whatever refers to it."""
    if network is not None:
        network.update(tree_map(lambda _: mx.zeros(0), network.parameters()))
    gc.collect()
    mx.clear_cache()
    if mx.metal.is_available():
        mx.set_wired_limit(0)
