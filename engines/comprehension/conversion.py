"""Builds an int8 ONNX graph of a BERT or RoBERTa model from its published safetensors.

It runs as a program, so that the memory that this takes is given back.
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from sonia_tui.engines.models.graph import Graph


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    stored = load_file(source / "model.safetensors")
    tensors = {key.removeprefix("bert.").removeprefix("roberta."): stored[key] for key in stored}
    target.mkdir()
    _graph(tensors, config).save(target / "model.onnx")
    # Outside the graph, only the rows of the words that were met are ever in memory.
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    for name, start in (("word", 0), ("position", first), ("token_type", 0)):
        table = tensors[f"embeddings.{name}_embeddings.weight"][start:]
        np.save(target / name, table.astype(np.float16))


def _graph(tensors: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> Graph:
    """Takes embedded tokens. Gives one score, or two for each token: to start and end an answer."""
    graph = Graph(tensors, config["num_attention_heads"])

    def normed(value: str, key: str) -> str:
        return graph.norm(value, f"{key}.LayerNorm", epsilon=config["layer_norm_eps"])

    def joined(value: str, branch: str, key: str) -> str:
        return normed(graph.add("Add", value, graph.linear(branch, f"{key}.dense")), key)

    marks_spans = "qa_outputs.weight" in tensors
    value = normed(graph.input("tokens"), "embeddings")
    for index in range(layers := config["num_hidden_layers"]):
        layer, seen = f"encoder.layer.{index}", value
        if index == layers - 1 and not marks_spans:  # a score is read off the first token alone
            value = graph.add("Gather", value, graph.constant(np.array([0])), axis=1)
        query = graph.linear(value, f"{layer}.attention.self.query")
        memory = [graph.linear(seen, f"{layer}.attention.self.{x}") for x in ("key", "value")]
        mixed = graph.add("MultiHeadAttention", query, *memory, num_heads=graph.heads)
        value = joined(value, mixed, f"{layer}.attention.output")
        wide = graph.add("Gelu", graph.linear(value, f"{layer}.intermediate.dense"))
        value = joined(value, wide, f"{layer}.output")
    if marks_spans:
        graph.output(graph.linear(value, "qa_outputs"))
    else:
        is_pooled = "classifier.weight" in tensors
        hidden = graph.linear(value, "pooler.dense" if is_pooled else "classifier.dense")
        last = "classifier" if is_pooled else "classifier.out_proj"
        graph.output(graph.linear(graph.add("Tanh", hidden), last))
    return graph


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
    print("done")
