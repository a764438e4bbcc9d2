"""Each role's models in order of merit. docs/models.md lists them."""

from dataclasses import dataclass
from typing import Literal

from sonia_tui.config.languages import LANGUAGES, Language, voice_data

Role = Literal["recognition", "turn", "language", "voice", "embedding", "answering"]
Backend = Literal[
    "transducer", "whisper", "smart-turn", "gguf", "safetensors", "kokoro", "piper", "onnx"
]

ROLES: tuple[Role, ...] = ("recognition", "turn", "language", "voice")  # the cascade's
ALL_ROLES: tuple[Role, ...] = (*ROLES, "embedding")
SETTING_OF: dict[Role, str] = {
    "recognition": "asr_model",
    "turn": "turn_model",
    "language": "llm_model",
    "voice": "tts_model",
    "embedding": "embedding_model",
}
IN_PACKAGE = "package:"


@dataclass(frozen=True)
class Model:
    id: str
    role: Role
    backend: Backend
    repo: str  # a hub id, a folder, or IN_PACKAGE and a folder inside an installed package
    files: tuple[str, ...]  # the weights come first
    size: int = 0  # bytes
    licence: str = ""
    memory: int = 0  # gigabytes of a machine that runs it beside the other roles
    cost: float = 0.0  # a recogniser's or a voice's delay, as a multiple of the least one's
    # A language model is chosen by speed, which these predict.
    parameters: int = 0  # of its layers, which every token of a prompt goes through
    loaded_size: int = 0  # bytes, all of which are read for each token that it writes
    patience: float = 0.0  # the longest delay that it is worth, in seconds; 0 for any


def piper_voice(name: str, licence: str = "") -> Model:
    """The Piper voice with a name like `en_US-ljspeech-medium`."""
    locale, speaker, quality = name.split("-")
    weights = f"{locale.split('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"
    files = (weights, f"{weights}.json")
    return Model(name, "voice", "piper", "rhasspy/piper-voices", files, 64 * _MB, licence, cost=1)


def _qwen(
    size: str, quantisation: str, megabytes: int, millions: int, memory: int, patience: float
) -> Model:
    name = f"Qwen3.5-{size}"
    repo, files = f"unsloth/{name}-GGUF", (f"{name}-{quantisation}.gguf",)
    return Model(
        name.lower(), "language", "gguf", repo, files, megabytes * _MB, "Apache-2.0",
        memory=memory, parameters=millions * 10**6, loaded_size=megabytes * _MB, patience=patience,
    )  # fmt: skip


def _smollm(
    size: str, megabytes: int, loaded: int, millions: int, memory: int, patience: float
) -> Model:
    name = f"SmolLM2-{size}"
    return Model(
        name.lower(), "language", "safetensors", f"HuggingFaceTB/{name}-Instruct", LLAMA_FILES,
        megabytes * _MB, "Apache-2.0",
        memory=memory, parameters=millions * 10**6, loaded_size=loaded * _MB, patience=patience,
    )  # fmt: skip


def _whisper(size: str, megabytes: int, memory: int, cost: float, patience: float) -> Model:
    name = f"whisper-{size}"
    return Model(
        name, "recognition", "whisper", f"openai/{name}", WHISPER_FILES,
        megabytes * _MB, "Apache-2.0", memory, cost, patience=patience,
    )  # fmt: skip


_MB = 10**6
WHISPER_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
LLAMA_FILES = ("model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json")
_SMART_TURN_FILES = ("smart-turn-v3.2-cpu.onnx",)

PIPER_VOICES: dict[Language, Model] = {
    each: piper_voice(voice_data(each)["piper"], voice_data(each)["piper_licence"])
    for each in LANGUAGES
}
KOKORO_VOICES: dict[Language, str] = {each: voice_data(each)["kokoro"] for each in LANGUAGES}

CATALOGUE: tuple[Model, ...] = (
    Model(
        "nemotron-3.5", "recognition", "transducer",
        "csukuangfj2/sherpa-onnx-nemotron-3.5-asr-streaming-0.6b-320ms-int8-2026-06-11",
        ("encoder.int8.onnx", "decoder.int8.onnx", "joiner.int8.onnx", "tokens.txt"),
        682 * _MB, "OpenMDW-1.1", memory=8, cost=7, patience=0.2,
    ),
    _whisper("small", 969, memory=8, cost=3, patience=0.1),
    _whisper("base", 293, memory=0, cost=1, patience=0),
    Model(
        "smart-turn-v3.2", "turn", "smart-turn", "pipecat-ai/smart-turn-v3",
        _SMART_TURN_FILES, 9 * _MB, "BSD-2-Clause",
    ),
    Model(
        "smart-turn-v3.2-pipecat", "turn", "smart-turn",
        f"{IN_PACKAGE}pipecat/audio/turn/smart_turn/data",
        _SMART_TURN_FILES, 9 * _MB, "BSD-2-Clause",
    ),
    _qwen("4B", "Q4_K_M", 2741, millions=3570, memory=12, patience=0.7),
    _qwen("2B", "Q4_K_M", 1281, millions=1370, memory=8, patience=0.6),
    _qwen("0.8B", "Q8_0", 812, millions=500, memory=6, patience=0.25),
    Model(
        "granite-4.0-350m", "language", "safetensors", "ibm-granite/granite-4.0-350m",
        (*LLAMA_FILES, "chat_template.jinja"), 712 * _MB, "Apache-2.0",
        memory=3, parameters=250 * 10**6, loaded_size=378 * _MB,
        patience=1.3,  # the least that fills in a tool well
    ),
    _smollm("360M", 726, loaded=386, millions=315, memory=4, patience=0.5),
    _smollm("135M", 271, loaded=145, millions=106, memory=0, patience=0),
    Model(
        "kokoro", "voice", "kokoro", "onnx-community/Kokoro-82M-v1.0-ONNX",
        ("onnx/model.onnx", "tokenizer.json", *(f"voices/{v}.bin" for v in KOKORO_VOICES.values())),
        327 * _MB, "Apache-2.0", memory=8, cost=18, patience=0.4,
    ),
    PIPER_VOICES["en"],
    Model(
        "all-minilm-l6-v2", "embedding", "onnx", "Xenova/all-MiniLM-L6-v2",
        ("onnx/model_quantized.onnx", "tokenizer.json"), 24 * _MB, "Apache-2.0",
    ),
)  # fmt: skip

# They choose the sentence that answers a question, and mark the answer in it. The last file is
# the vocabulary. No setting names others, since tools/knowledge has thresholds for these.
_ENCODER_FILES = ("model.safetensors", "config.json", "tokenizer.json")
_ENGLISH_RANKER = Model(
    "ms-marco-minilm-l6", "answering", "safetensors", "cross-encoder/ms-marco-MiniLM-L6-v2",
    _ENCODER_FILES, 92 * _MB, "Apache-2.0",
)  # fmt: skip
_MULTILINGUAL_RANKER = Model(
    "mmarco-minilm-l12", "answering", "safetensors", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    (*_ENCODER_FILES[:2], "sentencepiece.bpe.model"), 476 * _MB, "Apache-2.0",
)  # fmt: skip
RANKERS = dict.fromkeys(LANGUAGES, _MULTILINGUAL_RANKER) | {"en": _ENGLISH_RANKER}
READERS: dict[Language, Model] = {
    "en": Model(
        "tinyroberta-squad2", "answering", "safetensors", "deepset/tinyroberta-squad2",
        _ENCODER_FILES, 328 * _MB, "CC-BY-4.0",
    )
}  # fmt: skip

# The commits that were tested. A repository that never ran here has none.
REVISIONS = {
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "ibm-granite/granite-4.0-350m": "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "onnx-community/Kokoro-82M-v1.0-ONNX": "1939ad2a8e416c0acfeecc08a694d14ef25f2231",
    "rhasspy/piper-voices": "787e2bde51f316fdd6727dbe37b765f37c766413",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
}


def is_off(wanted: str) -> bool:
    """For a setting whose model she can do without."""
    return wanted.lower() in ("none", "off")


def models_for(role: Role) -> list[Model]:
    return [model for model in CATALOGUE if model.role == role]


def find_model(role: Role, id_or_repo: str) -> Model | None:
    name = id_or_repo.casefold()
    return next((m for m in models_for(role) if name in (m.id.casefold(), m.repo.casefold())), None)
