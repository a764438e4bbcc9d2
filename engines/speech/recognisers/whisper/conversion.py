"""Builds int8 ONNX graphs of Whisper's encoder and decoder from its published safetensors."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

LARGEST_WEIGHT = 63  # with all eight bits, the sums overflow on x86 processors without VNNI
FUSED_OPERATORS = ("MultiHeadAttention", "DynamicQuantizeMatMul")


class _Graph:
    """A graph under construction. Values are known by name, weights by their checkpoint key."""

    def __init__(self, tensors: Mapping[str, NDArray[Any]], heads: int) -> None:
        self.tensors, self.heads = tensors, heads
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._levels: dict[str, tuple[str, str]] = {}
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def output(self, *values: str) -> None:
        self._outputs += [helper.make_tensor_value_info(v, TensorProto.FLOAT, None) for v in values]

    def memory(self, layer: int) -> tuple[list[str], list[str]]:
        """The inputs for a layer's earlier keys and values, and the outputs for all of them."""
        numbers = (2 * layer, 2 * layer + 1)
        present = [f"present_{n}" for n in numbers]
        self.output(*present)
        return [self.input(f"past_{n}") for n in numbers], present

    def constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def weights(self, key: str) -> str:
        return self.constant(self.tensors[key].astype(np.float32))

    def add(self, operator: str, *inputs: str, also: Sequence[str] = (), **attributes: Any) -> str:
        name = f"v{len(self._nodes)}"
        domain = "com.microsoft" if operator in FUSED_OPERATORS else None
        node = helper.make_node(operator, inputs, [name, *also], domain=domain, **attributes)
        self._nodes.append(node)
        return name

    def norm(self, value: str, key: str) -> str:
        scale, bias = self.weights(f"{key}.weight"), self.weights(f"{key}.bias")
        return self.add("LayerNormalization", value, scale, bias)

    def linear(self, value: str, key: str) -> str:
        weight = self.tensors[f"{key}.weight"].astype(np.float32)
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / LARGEST_WEIGHT
        rounded = np.round(weight.T / scales).astype(np.int8, order="C")
        levelled, peak = self._levelled(value)
        product = self.add(
            "DynamicQuantizeMatMul", levelled, self.constant(rounded), self.constant(scales)
        )
        product = self.add("Mul", product, peak)
        if f"{key}.bias" not in self.tensors:
            return product
        return self.add("Add", product, self.weights(f"{key}.bias"))

    def _levelled(self, value: str) -> tuple[str, str]:
        """Each row over its own peak, and the peaks.

        The runtime rounds a whole tensor on one scale, and a few of Whisper's rows are so large
        that this would cost a third more errors.
        """
        if value not in self._levels:
            peak = self.add("ReduceMax", self.add("Abs", value), self.constant(np.array([-1])))
            self._levels[value] = self.add("Div", value, peak), peak
        return self._levels[value]

    def self_attention(self, value: str, layer: str, *extra: str, **attributes: Any) -> str:
        normed = self.norm(value, f"{layer}.self_attn_layer_norm")
        qkv = [self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        mixed = self.add("MultiHeadAttention", *qkv, *extra, num_heads=self.heads, **attributes)
        return self.add("Add", value, self.linear(mixed, f"{layer}.self_attn.out_proj"))

    def feed_forward(self, value: str, layer: str) -> str:
        wide = self.linear(self.norm(value, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self.add("Add", value, self.linear(self.add("Gelu", wide), f"{layer}.fc2"))

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes, path.stem, self._inputs, self._outputs, self._constants
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)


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
