"""Works out what kind of model the user named, from the files that it has."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sonia_tui.config import catalogue
from sonia_tui.config.catalogue import Backend, Model, Role
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.strings import tr
from sonia_tui.engines.models import cache

PIPER_NAME = re.compile(r"[a-z]{2,3}_[A-Z]{2}-\w+-(?:x_low|low|medium|high)")

# Each file that a layout needs, as patterns in order of preference.
_TRANSDUCER = [f"{part}*int8.onnx|{part}*.onnx" for part in ("encoder", "decoder", "joiner")]
_LAYOUTS: dict[Role, list[tuple[Backend, Sequence[str]]]] = {
    "recognition": [
        ("transducer", [*_TRANSDUCER, "tokens.txt"]),
        ("whisper", catalogue.WHISPER_FILES),
    ],
    "turn": [("smart-turn", ["*v3.2-cpu.onnx|*cpu.onnx|*.onnx"])],
    "language": [
        ("gguf", ["*[Qq]4_[Kk]_[Mm].gguf|*[Qq]8_0.gguf|*.gguf"]),
        ("safetensors", catalogue.LLAMA_FILES),
    ],
    "voice": [
        ("kokoro", ["onnx/model.onnx|onnx/model*.onnx", "tokenizer.json"]),
        ("piper", ["*.onnx", "*.onnx.json"]),
    ],
    "embedding": [("onnx", ["*model_quantized.onnx|*model.onnx|*.onnx", "tokenizer.json"])],
}
# Fetched too where a repository has them: the weights of an encoder beyond ONNX's 2 GB,
# and a chat template that is not in the tokenizer's configuration.
_COMPANIONS = ("encoder.data", "encoder.weights", "chat_template.jinja")


def named_model(role: Role, wanted: str) -> Model:
    """`wanted` is a catalogue id, a Piper voice, a file, a folder, or a hub id with an
    optional `:PART` of a file's name, as in `unsloth/Qwen3.5-4B-GGUF:Q8_0`.
    """
    if model := catalogue.find_model(role, wanted):
        return model
    if role == "voice" and PIPER_NAME.fullmatch(wanted):
        return catalogue.piper_voice(wanted)
    for source, names in _listings(role, wanted):
        for backend, layout in _LAYOUTS[role]:
            files = [_pick(names, choices) for choices in layout]
            if all(files):
                files += [name for name in _COMPANIONS if name in names]
                return Model(Path(wanted).name or wanted, role, backend, source, tuple(files))
    layouts = (", ".join(file.split("|")[-1] for file in layout) for _, layout in _LAYOUTS[role])
    raise SoniaError(tr("models.wrong_kind", source=wanted, layouts=" / ".join(layouts)))


def _listings(role: Role, wanted: str) -> Iterator[tuple[str, list[str]]]:
    """Sources and their files. The hub is asked only if nothing on disk will do."""
    repo, _, part = wanted.partition(":")
    if cache.is_on_hub(repo) and not Path(wanted).exists():
        for folder in cache.folders_of(repo):
            yield repo, _containing(part, cache.names_in(folder))

        from sonia_tui.engines.models.hub import list_files

        yield repo, _containing(part, list_files(repo))
        return
    path = cache.folders_of(wanted)[0].absolute()
    if path.is_dir():
        yield str(path), cache.names_in(path)
    elif path.is_file():
        beside = (file.name for file in path.parent.iterdir())
        yield str(path.parent), sorted(name for name in beside if name.startswith(path.name))
    else:
        ids = [model.id for model in catalogue.models_for(role)]
        ids = difflib.get_close_matches(wanted, ids, n=len(ids), cutoff=0)
        raise UsageError(tr("models.unknown", wanted=wanted, ids=", ".join(ids)))


def _containing(part: str, names: list[str]) -> list[str]:
    return [name for name in names if part.casefold() in name.casefold()]


def _pick(names: Sequence[str], choices: str) -> str:
    usable = [name for name in names if not name.startswith(("mmproj", "."))]
    found = (name for pattern in choices.split("|") for name in cache.matching(usable, pattern))
    return next(found, "")
