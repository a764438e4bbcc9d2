"""Builds int8 ONNX graphs of Whisper's encoder and decoder from its published safetensors."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from safetensors.numpy import load_file

from sonia_tui.engines.models.graph import Graph


class _Graph(Graph):
    def memory(self, layer: int) -> tuple[list[str], list[str]]:
        """The inputs for a layer's earlier keys and values, and the outputs for all of them."""
        numbers = (2 * layer, 2 * layer + 1)
        present = [f"present_{n}" for n in numbers]
        self.output(*present)
        return [self.input(f"past_{n}") for n in numbers], present

    def self_attention(self, value: str, layer: str, *extra: str, **attributes: Any) -> str:
        normed = self.norm(value, f"{layer}.self_attn_layer_norm")
        qkv = [self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        mixed = self.add("MultiHeadAttention", *qkv, *extra, num_heads=self.heads, **attributes)
        return self.add("Add", value, self.linear(mixed, f"{layer}.self_attn.out_proj"))

    def feed_forward(self, value: str, layer: str) -> str:
        wide = self.linear(self.norm(value, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self.add("Add", value, self.linear(self.add("Gelu", wide), f"{layer}.fc2"))


def convert_whisper(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    tensors = load_file(source / "model.safetensors")
    target.mkdir()
    _encoder(tensors, config).save(target / "encoder.onnx")
    _decoder(tensors, config).save(target / "decoder.onnx")
    for name in ("embed_tokens", "embed_positions"):
        np.save(target / name, tensors[f"model.decoder.{name}.weight"].astype(np.float16))


def _encoder(tensors: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> _Graph:
    """Gives its own keys and values, after those of the past, and then each decoder layer's."""
    graph = _Graph(tensors, config["encoder_attention_heads"])
    value = graph.input("mel")
    for key, stride in (("model.encoder.conv1", 1), ("model.encoder.conv2", 2)):
        kernel, bias = graph.weights(f"{key}.weight"), graph.weights(f"{key}.bias")
        value = graph.add("Conv", value, kernel, bias, pads=[1, 1], strides=[stride])
        value = graph.add("Gelu", value)
    value = graph.add("Transpose", value, perm=[0, 2, 1])
    value = graph.add("Gather", value, graph.input("rows", TensorProto.INT64), axis=1)
    places = graph.weights("model.encoder.embed_positions.weight")
    places = graph.add("Gather", places, graph.input("positions", TensorProto.INT64))
    value = graph.add("Add", value, places)
    emphasis = graph.input("emphasis")
    for index in range(config["encoder_layers"]):
        layer = f"model.encoder.layers.{index}"
        past, present = graph.memory(index)
        value = graph.self_attention(value, layer, "", "", emphasis, *past, also=present)
        value = graph.feed_forward(value, layer)
    value = graph.norm(value, "model.encoder.layer_norm")
    by_head = graph.constant(np.array([0, 0, config["decoder_attention_heads"], -1], np.int64))
    for index in range(config["decoder_layers"]):
        for part in "kv":
            flat = graph.linear(value, f"model.decoder.layers.{index}.encoder_attn.{part}_proj")
            graph.output(
                graph.add("Transpose", graph.add("Reshape", flat, by_head), perm=[0, 2, 1, 3])
            )
    return graph


def _decoder(tensors: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> _Graph:
    """Takes any number of embedded tokens, and gives the logits after each of them."""
    graph = _Graph(tensors, config["decoder_attention_heads"])
    value, emphasis = graph.input("tokens"), graph.input("emphasis")
    for index in range(config["decoder_layers"]):
        layer = f"model.decoder.layers.{index}"
        past, present = graph.memory(index)
        sound = [graph.input(f"sound_{2 * index + n}") for n in (0, 1)]
        value = graph.self_attention(
            value, layer, "", "", "", *past, also=present, unidirectional=1
        )
        query = graph.norm(value, f"{layer}.encoder_attn_layer_norm")
        query = graph.linear(query, f"{layer}.encoder_attn.q_proj")
        mixed = graph.add(
            "MultiHeadAttention", query, *sound, "", "", emphasis, num_heads=graph.heads
        )
        value = graph.add("Add", value, graph.linear(mixed, f"{layer}.encoder_attn.out_proj"))
        value = graph.feed_forward(value, layer)
    value = graph.norm(value, "model.decoder.layer_norm")
    graph.output(graph.linear(value, "model.decoder.embed_tokens"))
    return graph
