"""Reads a safetensors file some rows at a time. Its own library loads it whole, and has no BF16."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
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
