"""Builds an int8 ONNX graph from a checkpoint's tensors, with no need of PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

LARGEST_WEIGHT = 63  # with all eight bits, the sums overflow on x86 processors without VNNI
FUSED_OPERATORS = (
    "MultiHeadAttention", "DynamicQuantizeMatMul", "GroupQueryAttention", "MatMulIntegerToFloat",
    "QuickGelu",
)  # fmt: skip


class Graph:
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

    def constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def external(self, value: NDArray[Any], file: str, offset: int) -> str:
        """A constant that the caller has written to a file beside the graph."""
        kind, name = helper.np_dtype_to_tensor_dtype(value.dtype), f"c{len(self._constants)}"
        tensor = TensorProto(name=name, data_type=kind, dims=value.shape, data_location="EXTERNAL")
        for key, entry in {"location": file, "offset": offset, "length": value.nbytes}.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return name

    def weights(self, key: str) -> str:
        return self.constant(self.tensors[key].astype(np.float32))

    def add(self, operator: str, *inputs: str, also: Sequence[str] = (), **attributes: Any) -> str:
        name = f"v{len(self._nodes)}"
        domain = "com.microsoft" if operator in FUSED_OPERATORS else None
        node = helper.make_node(operator, inputs, [name, *also], domain=domain, **attributes)
        self._nodes.append(node)
        return name

    def norm(self, value: str, key: str, **attributes: Any) -> str:
        scale, bias = self.weights(f"{key}.weight"), self.weights(f"{key}.bias")
        return self.add("LayerNormalization", value, scale, bias, **attributes)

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

        The runtime rounds a whole tensor on one scale, and a few rows are so large that this
        would cost Whisper a third more errors.
        """
        if value not in self._levels:
            peak = self.add("ReduceMax", self.add("Abs", value), self.constant(np.array([-1])))
            self._levels[value] = self.add("Div", value, peak), peak
        return self._levels[value]

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes, path.stem, self._inputs, self._outputs, self._constants
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
