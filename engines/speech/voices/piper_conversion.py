"""Cuts a Piper voice in two, so that a clause can begin to sound before all of it is made."""

from pathlib import Path

import onnx
from onnx import TensorProto, helper
from onnx.utils import Extractor

from sonia_tui.engines.models.runtime import save_optimised


def split_piper(weights: Path, target: Path) -> None:
    """`plan.onnx` turns phonemes into frames, and `vocoder.onnx` any run of frames into sound."""
    model = onnx.load(weights)
    graph = model.graph
    vocoder_start = [node for node in graph.node if "dec.conv_pre.weight" in node.input]
    if not vocoder_start:
        raise ValueError("it has no HiFi-GAN decoder")
    frames, inputs = vocoder_start[0].input[0], [each.name for each in graph.input]
    graph.value_info.append(helper.make_tensor_value_info(frames, TensorProto.FLOAT, [1, "C", "T"]))
    speaker = ["sid"] if "sid" in inputs else []
    halves = {"plan": (inputs, [frames]), "vocoder": ([frames, *speaker], [graph.output[0].name])}
    target.mkdir()
    for name, ends in halves.items():
        onnx.save(Extractor(model).extract_model(*ends), target / "half")
        save_optimised(target / "half", target / f"{name}.onnx")
    (target / "half").unlink()
