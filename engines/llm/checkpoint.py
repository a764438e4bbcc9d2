"""A SmolLM2 or Granite 4.0 checkpoint.

Its weights are read some rows at a time: the safetensors library loads them whole, and has no BF16.
"""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.models.runtime import unusable

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_ROWS_AT_ONCE = 1024
_HEADER_BYTES = 10_000_000


@dataclass(frozen=True)
class StoredTensor:
    path: Path
    offset: int
    kind: str
    shape: tuple[int, ...]

    def rows(self, start: int, stop: int) -> "StoredTensor":
        length, *rest = self.shape
        row_bytes = math.prod(rest) * np.dtype(_STORED_AS[self.kind]).itemsize
        shape = (min(stop, length) - start, *rest)
        return replace(self, offset=self.offset + start * row_bytes, shape=shape)

    def pieces(self) -> list["StoredTensor"]:
        return [self.rows(at, at + _ROWS_AT_ONCE) for at in range(0, self.shape[0], _ROWS_AT_ONCE)]

    def read(self) -> NDArray[np.float32]:
        count = math.prod(self.shape)
        values = np.fromfile(self.path, _STORED_AS[self.kind], count, offset=self.offset)
        if self.kind == "BF16":  # the top half of a float32
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(self.shape)


def stored_tensors(path: Path) -> dict[str, StoredTensor]:
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(length, _HEADER_BYTES)))
    header.pop("__metadata__", None)
    return {
        name: StoredTensor(path, 8 + length + it["data_offsets"][0], it["dtype"], (*it["shape"],))
        for name, it in sorted(header.items())
    }


def weights_of(folder: Path) -> dict[str, StoredTensor]:
    """By Llama's names, less ".weight"."""
    weights = {}
    for source, tensor in stored_tensors(folder / "model.safetensors").items():
        name = source.removesuffix(".weight").replace("shared_mlp.output_linear", "mlp.down_proj")
        layer, is_joined, _ = name.partition("shared_mlp.input_linear")
        if is_joined:
            half = tensor.shape[0] // 2
            weights[f"{layer}mlp.gate_proj"] = tensor.rows(0, half)
            weights[f"{layer}mlp.up_proj"] = tensor.rows(half, 2 * half)
        else:
            weights[name] = tensor
    return weights


def described(folder: Path, name: str) -> Any:
    return json.loads((folder / f"{name}.json").read_bytes())


def chat_template(folder: Path) -> str:
    own = described(folder, "tokenizer_config").get("chat_template")
    return str(own or (folder / "chat_template.jinja").read_text("utf-8-sig"))


def architecture_of(folder: Path) -> str:
    """llama.cpp's name for it. Raises SoniaError unless it is one that is converted here."""
    config, tokenizer = described(folder, "config"), described(folder, "tokenizer")
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    kind = (config.get("model_type"), *(step["type"] for step in steps))
    # Granite's relatives of the same type have Mamba layers or experts.
    is_plain = (
        set(config.get("layer_types") or ()) == {"attention"}
        and config.get("position_embedding_type") == "rope"
        and not config.get("num_local_experts")
    )
    if not config.get("rope_scaling"):
        if kind == ("llama", "Digits", "ByteLevel"):
            return "llama"
        if kind == ("granitemoehybrid", "Split", "ByteLevel") and is_plain:
            return "granite"
    raise SoniaError(tr("llm.not_convertible", path=folder))


def parameters_in(folder: Path) -> int:
    """Raises SoniaError unless it is a checkpoint that is converted here."""
    try:
        architecture_of(folder)
        return sum(math.prod(tensor.shape) for tensor in weights_of(folder).values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise unusable(folder, error) from error
