"""onnxruntime, set up to share a few cores all day."""

import os
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr

# The official builds report usage unless this is set before they load, sherpa-onnx's copy too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def onnx_session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures are raised
    # A spinning thread takes a core from the language model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Both keep memory for every input length that they have seen.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no other base
        raise unusable(path, error) from error


def unusable(path: Path, error: Exception) -> SoniaError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
    return SoniaError(tr("models.unusable", path=path, cause=cause))
