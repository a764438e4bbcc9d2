"""A few rows of a wide layer, without touching the rest."""

from typing import Any

import mlx.core as mx


def dense_rows(layer: Any, indices: mx.array) -> mx.array:
    """These rows of a linear layer's weight in float32, whether or not it is quantised."""
    if "scales" not in layer:
        return layer.weight[indices].astype(mx.float32)
    return mx.dequantize(
        layer.weight[indices],
        layer.scales[indices].astype(mx.float32),
        layer.biases[indices].astype(mx.float32),
        group_size=layer.group_size,
        bits=layer.bits,
    )
