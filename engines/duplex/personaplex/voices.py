"""A voice is a few seconds of the assistant's speech, stored as the model's own input."""

import pickle
import tarfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import mlx.core as mx
import numpy as np
from numpy.typing import NDArray

from sonia_tui.config.strings import tr
from sonia_tui.engines.duplex.personaplex.bundle import NVIDIA, Sizes
from sonia_tui.engines.duplex.personaplex.streams import (
    AGENT_DELAYED,
    CODES,
    STREAMS,
    TEXT,
    USER_DELAYED,
    Tokens,
)
from sonia_tui.engines.duplex.personaplex.torch_file import read_torch_file
from sonia_tui.engines.duplex.weights import read_weights, unreadable

RING_STEPS = 4
_DAMAGE = (
    OSError, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError,
    BadZipFile, pickle.UnpicklingError, tarfile.TarError, zlib.error,
)  # fmt: skip


@dataclass(frozen=True)
class Voice:
    embeddings: NDArray[np.float32]  # (steps, dim)
    next_step: Tokens  # the input that follows them
    delayed_step: Tokens  # the one after that, of which only the delayed codebooks are known


def read_voice(folder: Path, name: str, sizes: Sizes) -> Voice:
    loose = (folder / "voices" / f"{name}{suffix}" for suffix in (".safetensors", ".pt"))
    path = next(filter(Path.is_file, loose), folder / NVIDIA.voices)
    try:
        return _voice(_stored(path, name), sizes)
    except _DAMAGE as error:
        raise unreadable(path, error) from error


def _stored(path: Path, name: str) -> Any:
    if path.suffix == ".safetensors":
        return {key: tensor.astype(mx.float32) for key, tensor in read_weights(path).items()}
    if path.suffix == ".pt":
        with path.open("rb") as file:
            return read_torch_file(file)
    with tarfile.open(path) as archive:  # read in place: nothing is unpacked
        for member in archive:
            if Path(member.name).name == f"{name}.pt" and (packed := archive.extractfile(member)):
                return read_torch_file(packed)
    raise ValueError(tr("personaplex.voice_absent", voice=name))


def _voice(stored: Any, sizes: Sizes) -> Voice:
    embeddings, ring = np.asarray(stored["embeddings"]), np.asarray(stored["cache"])
    steps = len(embeddings)
    if (
        embeddings.shape != (steps, 1, 1, sizes.dim)
        or steps >= sizes.context
        or ring.shape != (1, STREAMS, RING_STEPS)
    ):
        raise ValueError(tr("personaplex.voice_misfit"))
    first, second = (ring[0, :, (steps + n) % RING_STEPS].astype(np.int32) for n in (0, 1))
    codes = np.concatenate([first[TEXT + 1 :], second[AGENT_DELAYED], second[USER_DELAYED]])
    if not (0 <= first[TEXT] <= sizes.text_card and codes.min() >= 0 and codes.max() <= CODES):
        raise ValueError(tr("personaplex.voice_misfit"))
    return Voice(embeddings[:, 0, 0].astype(np.float32), first, second)
