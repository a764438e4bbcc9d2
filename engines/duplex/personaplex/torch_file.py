"""Reads the tensors that `torch.save` wrote, without PyTorch and without running the pickle."""

import pickle
from collections import OrderedDict
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from sonia_tui.config.strings import tr

LARGEST_PART_BYTES = 64_000_000
_BFLOAT16 = "<u2"
_STORAGES = {
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "BFloat16Storage": _BFLOAT16,
    "LongStorage": "<i8",
    "IntStorage": "<i4",
}


def read_torch_file(file: IO[bytes]) -> Any:
    """What was saved, with arrays for tensors. Naming anything else is an UnpicklingError."""
    with ZipFile(file) as archive:
        if any(part.file_size > LARGEST_PART_BYTES for part in archive.infolist()):
            raise ValueError(tr("personaplex.voice_too_large"))
        root = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{root}/data.pkl") as index:
            return _TensorsOnly(index, archive, root).load()


class _TensorsOnly(pickle.Unpickler):
    def __init__(self, index: IO[bytes], archive: ZipFile, root: str) -> None:
        super().__init__(index)
        self._archive = archive
        self._root = root

    def find_class(self, module: str, name: str) -> Any:
        """A pickle can call only what this returns, and this imports nothing."""
        if module == "torch" and name in _STORAGES:
            return _STORAGES[name]
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return _tensor
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        raise pickle.UnpicklingError(tr("personaplex.pickled_code", name=f"{module}.{name}"))

    def persistent_load(self, storage: Any) -> NDArray[Any]:
        _, dtype, key, *_ = storage
        values = np.frombuffer(self._archive.read(f"{self._root}/data/{key}"), dtype)
        return (values.astype(np.uint32) << 16).view(np.float32) if dtype == _BFLOAT16 else values


def _tensor(
    storage: NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> NDArray[Any]:
    size = storage.itemsize
    # Unlike `as_strided`, this refuses a view that reaches outside the storage.
    return np.ndarray(shape, storage.dtype, storage, offset * size, [n * size for n in strides])
