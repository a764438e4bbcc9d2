"""Which files a checkpoint needs, and where they come from. Nothing here imports MLX."""

from collections.abc import Sequence
from pathlib import Path

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit
from sonia_tui.engines.models import cache
from sonia_tui.engines.models.download import download

DEFAULT_MODEL = "aufklarer/VoiceChat-11B-Perception-MLX-int5"
PUBLISHER = "nvidia/NVIDIA-NemotronLabs-VoiceChat-11B"
ROLE = "duplex"

PARTS = ("encoder", "llm", "tts")
BUNDLE_FILES = (
    *(f"{part}/{file}" for part in PARTS for file in ("config.json", "model.safetensors")),
    "llm/tokenizer.json",
)
SINGLE_FILES = ("config.json", "*.safetensors")
VOCABULARY = "rnnt_tokenizer/vocab.json"

# A download's size goes by the precision in its name. Running needs room for caches too.
SMALLEST_GB = 8.56
LARGER_GB = {"int8": 12.11, "8bit": 12.11, "bf16": 22.0}
RUNNING_FACTOR = 1.4
SPARE_GB = 12  # may come on top: speech-swift measured up to 23.7 GB with the smallest


def memory_gb(source: str) -> float:
    if cache.is_on_hub(source):
        size = next((gb for mark, gb in LARGER_GB.items() if mark in source.lower()), SMALLEST_GB)
    else:
        [folder] = cache.folders_of(source)
        files = [*folder.glob("*.safetensors"), *folder.glob("*/*.safetensors")]
        size = sum(file.stat().st_size for file in files if file.is_file()) / 1e9
    return RUNNING_FACTOR * size


def fetch_checkpoint(source: str, emit: Emit) -> Path:
    return download(source, large_files(source, emit), ROLE, emit)


def large_files(source: str, emit: Emit) -> Sequence[str]:
    """First refuses an incomplete bundle, and fetches what other repositories hold."""
    if folder := cache.cached(source, BUNDLE_FILES):
        vocabulary_file(folder, emit)
        return BUNDLE_FILES
    names = _names(source)
    if not any(name.partition("/")[0] in PARTS for name in names):
        return _single_files(source, names, emit)
    if missing := [file for file in BUNDLE_FILES if file not in names]:
        raise SoniaError(tr("voicechat.incomplete", path=source, missing=", ".join(missing)))
    download(source if VOCABULARY in names else PUBLISHER, [VOCABULARY], ROLE, emit)
    return BUNDLE_FILES


def _single_files(source: str, names: Sequence[str], emit: Emit) -> Sequence[str]:
    from sonia_tui.engines.duplex.voicechat.layouts import single_config

    own = [name for name in ("tokenizer.json", VOCABULARY) if name in names]
    folder = download(source, ["config.json", *own], ROLE, emit)
    config = single_config(folder)
    tokenizer_file(folder, config.pretrained_llm, emit)
    if not config.rnnt_vocabulary:
        vocabulary_file(folder, emit)
    return SINGLE_FILES


def _names(source: str) -> list[str]:
    if not cache.is_on_hub(source):
        return cache.names_in(cache.folders_of(source)[0])
    if cache.cached(source, ["config.json", "model*.safetensors"]):
        return []

    from sonia_tui.engines.models.hub import list_files

    return list_files(source)


def is_bundle(folder: Path) -> bool:
    return not cache.missing(folder, BUNDLE_FILES)


def tokenizer_file(folder: Path, language_model: str, emit: Emit) -> Path:
    """mlx-audio's layout leaves the tokenizer in the repository of the language model."""
    name = "llm/tokenizer.json" if is_bundle(folder) else "tokenizer.json"
    return _beside_or_from(folder, name, language_model, emit)


def vocabulary_file(folder: Path, emit: Emit) -> Path:
    """The RNN-T's word pieces, which the bundles leave out."""
    return _beside_or_from(folder, VOCABULARY, PUBLISHER, emit)


def _beside_or_from(folder: Path, name: str, repo: str, emit: Emit) -> Path:
    return (folder if (folder / name).is_file() else download(repo, [name], ROLE, emit)) / name
