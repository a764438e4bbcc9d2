"""Finds a PersonaPlex checkpoint, in NVIDIA's layout or the split MLX one, and reads its sizes."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from sonia_tui.config.strings import tr
from sonia_tui.engines.duplex.personaplex.choices import DEFAULT_MODEL, ROLE
from sonia_tui.engines.duplex.weights import read_config, unreadable
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.models.download import download

TOKENIZER = "tokenizer_spm_32k_3.model"


@dataclass(frozen=True)
class Layout:
    # Each file, with the prefix that NVIDIA's names have before its `layers.` tensors.
    weights: Mapping[str, str]
    mimi: str
    voices: str

    @property
    def files(self) -> list[str]:
        return [*self.weights, self.mimi, TOKENIZER]


NVIDIA = Layout(
    {"model.safetensors": ""}, "tokenizer-e351c8d8-checkpoint125.safetensors", "voices.tgz"
)
SPLIT = Layout(
    {
        "temporal.safetensors": "transformer.",
        "depformer.safetensors": "depformer.",
        "embeddings.safetensors": "",
    },
    "mimi.safetensors",
    "voices/*.safetensors",
)


@dataclass(frozen=True)
class Sizes:
    """Named as in Moshi's config.json. What a config leaves out is as in the 7B model."""

    dim: int = 4096
    num_heads: int = 32
    num_layers: int = 32
    text_card: int = 32_000
    context: int = 3000
    depformer_dim: int = 1024
    depformer_num_heads: int = 16
    depformer_num_layers: int = 6

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Sizes":
        depformer = {f"depformer_{key}": size for key, size in config.get("depformer", {}).items()}
        flat = {**config, **config.get("temporal", {}), **depformer}
        sizes: dict[str, Any] = {
            field.name: flat.get(field.name, field.default) for field in fields(cls)
        }
        for name, size in sizes.items():
            if not isinstance(size, int) or size < 1:
                raise ValueError(f"{name} = {size!r}")
        for part in ("", "depformer_"):
            if sizes[f"{part}dim"] % (2 * sizes[f"{part}num_heads"]):
                raise ValueError(f"{part}num_heads = {sizes[f'{part}num_heads']}")
        return cls(**sizes)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    layout: Layout
    sizes: Sizes


def find_bundle(name: str, emit: Emit) -> Bundle:
    layout, sizes, is_coarse = _described(name, emit)
    if is_coarse:
        emit(Notice("warning", tr("personaplex.four_bits", model=DEFAULT_MODEL)))
    return Bundle(download(name, files_of(name, emit), ROLE, emit), layout, sizes)


def files_of(name: str, emit: Emit) -> list[str]:
    layout = _described(name, emit)[0]
    # In a folder, the voices may be packed or not.
    return layout.files if Path(name).expanduser().is_dir() else [*layout.files, layout.voices]


def _described(name: str, emit: Emit) -> tuple[Layout, Sizes, bool]:
    """From the config, which is fetched first. The flag is for 4 bits or fewer."""
    path = download(name, ["config.json"], ROLE, emit) / "config.json"
    config = read_config(path)
    try:
        sizes = Sizes.from_config(config)
        is_coarse = config.get("quantization", {}).get("bits", 16) <= 4
    except (AttributeError, TypeError, ValueError) as error:
        raise unreadable(path, error) from error
    return SPLIT if "temporal" in config else NVIDIA, sizes, is_coarse
