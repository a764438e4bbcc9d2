"""Picks tokens from logits, without leaving the device."""

import secrets
from collections.abc import Collection

import mlx.core as mx


class Sampler:
    """Has its own random state, so the same seed always gives the same picks."""

    def __init__(self, seed: int | None) -> None:
        self._key = mx.random.key(secrets.randbits(63) if seed is None else seed % 2**64)

    def pick(self, logits: mx.array, temperature: float, top_k: int) -> mx.array:
        """A temperature of 0 takes the best, and a `top_k` of 0 considers all."""
        if temperature <= 0:
            return mx.argmax(logits)
        if 0 < top_k < len(logits):
            logits = mx.where(logits < mx.topk(logits, top_k).min(), -mx.inf, logits)
        self._key, key = mx.random.split(self._key)
        return mx.random.categorical((logits - logits.max()) / temperature, key=key)


def penalised(logits: mx.array, recent: Collection[int], penalty: float) -> mx.array:
    """The logits in float32, with those of `recent` ids made less likely."""
    logits = logits.astype(mx.float32)
    if penalty == 1 or not recent:
        return logits
    ids = mx.array(list(recent))
    seen = logits[ids]
    return mx.put_along_axis(logits, ids, mx.where(seen > 0, seen / penalty, seen * penalty), 0)
