"""onnxruntime, set up to share a few cores all day."""

import os
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.models.machine import this_machine

# The official builds report usage unless this is set before they load, sherpa-onnx's copy too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def onnx_session(path: Path, threads: int, is_optimised: bool = False) -> Any:
    """`is_optimised` says that `save_optimised` wrote the file."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Threads spin between one run's operations, but then leave the cores to the other models.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if threads >= this_machine().threads:  # beside any busy program, spinning doubles the time
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Both keep memory for every input length that they have seen.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    if is_optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return _open(path, options)


def save_optimised(path: Path, target: Path) -> None:
    """Optimising a graph is most of the time that it takes to load."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The level above this one ties the file to the processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    _open(path, options)


def _open(path: Path, options: Any) -> Any:
    import onnxruntime

    options.log_severity_level = 4  # failures are raised
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no other base
        raise unusable(path, error) from error


def unusable(path: Path, error: Exception) -> SoniaError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
    return SoniaError(tr("models.unusable", path=path, cause=cause))
