"""Runs the converted graph, and keeps the keys and values of the tokens that it has read."""

import math
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.llm.checkpoint import described, weights_of
from sonia_tui.engines.models.runtime import onnx_session

Floats = NDArray[np.float32]


class Past:
    """Keys and values, as (layer and kind, 1, head, token, place). Unused room takes no memory."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.tokens: list[int] = []
        room = mmap.mmap(-1, 4 * math.prod(shape), mmap.MAP_PRIVATE)
        self.states: Floats = np.frombuffer(room, np.float32).reshape(shape)


class Network:
    def __init__(self, source: Path, graph: Path, threads: int, context: int) -> None:
        config, weights = described(source, "config"), weights_of(source)
        self.context = context
        self._session = onnx_session(graph / "model.onnx", threads, is_optimised=True)
        self._table = weights["model.embed_tokens"]
        self._gain = config.get("embedding_multiplier", 1)
        size = config["hidden_size"] // config["num_attention_heads"]
        layers, heads = config["num_hidden_layers"], config["num_key_value_heads"]
        self._shape = (2 * layers, 1, heads, self.context, size)
        speeds = config["rope_theta"] ** (-np.arange(0, size, 2) / size)
        angles = np.outer(np.arange(self.context), speeds)
        self._cosines, self._sines = (wave(angles).astype(np.float32) for wave in (np.cos, np.sin))
        self._outputs = [each.name for each in self._session.get_outputs()]
        self._bindings: dict[Past, Any] = {}

    def new_past(self) -> Past:
        """The graph reads it and writes it in place."""
        past, binding = Past(self._shape), self._session.io_binding()
        binding.bind_output(self._outputs[0])
        for n, layer in enumerate(past.states):
            place = ("cpu", 0, np.float32, layer.shape, layer.ctypes.data)
            binding.bind_input(f"past_{n}", *place)
            binding.bind_output(f"present_{n}", *place)
        self._bindings[past] = binding
        return past

    def read(self, past: Past, tokens: Sequence[int], wanted: int) -> Floats:
        """Adds the tokens to the past. Returns the logits after each of the last `wanted`."""
        length, binding = len(past.tokens) + len(tokens), self._bindings[past]
        rows = [self._table.rows(token, token + 1).read() for token in tokens]
        inputs = {
            "tokens": np.concatenate(rows)[None] * self._gain,
            "last": np.array([length - 1], np.int32),
            "length": np.array([length], np.int32),
            "cosines": self._cosines,
            "sines": self._sines,
            "wanted": np.arange(len(tokens) - wanted, len(tokens)),
        }
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output(self._outputs[0])
        self._session.run_with_iobinding(binding)
        past.tokens += tokens
        logits: Floats = binding.get_outputs()[0].numpy()[0].copy()
        return logits

    def remove(self, past: Past, start: int, end: int) -> None:
        """Moves the later tokens up, so that they need not be read again."""
        cosines, sines = self._cosines[end - start], self._sines[end - start]
        for n, layer in enumerate(past.states):
            moved = layer[:, :, end : len(past.tokens)]
            if n % 2 == 0:  # a key is turned by its place
                a, b = np.split(moved, 2, axis=-1)
                moved = np.concatenate([a * cosines + b * sines, b * cosines - a * sines], axis=-1)
            layer[:, :, start : start + moved.shape[2]] = moved
        del past.tokens[start:end]
