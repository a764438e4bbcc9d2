"""The model and the voice that the settings ask for. Needs neither MLX nor a download."""

from pathlib import Path

from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr

DEFAULT_MODEL = "aufklarer/PersonaPlex-7B-MLX-8bit"
DEFAULT_VOICE = "NATM0"
VOICES = tuple(
    f"{family}{number}"
    for family, count in (("NATF", 4), ("NATM", 4), ("VARF", 5), ("VARM", 5))
    for number in range(count)
)
ROLE = "duplex"


def voice_names(settings: Settings) -> list[str]:
    """The voices of a local bundle, which may have its own, or else the published ones."""
    folder = Path(settings.model or DEFAULT_MODEL).expanduser() / "voices"
    own = {path.stem for suffix in ("safetensors", "pt") for path in folder.glob(f"*.{suffix}")}
    return sorted(own or VOICES)


def memory_gb(name: str) -> float:
    folder = Path(name).expanduser()
    if folder.is_dir():
        files = (file for file in folder.glob("*.safetensors") if file.is_file())
        weights_gb = sum(file.stat().st_size for file in files) / 2**30
    else:
        weights_gb = {"4bit": 5.5, "8bit": 9}.get(name.lower().rpartition("-")[2], 16)
    return 1.2 * weights_gb + 2  # room for the attention cache, the recogniser and the system


def chosen_voice(settings: Settings) -> str:
    names = voice_names(settings)
    wanted = settings.voice or (DEFAULT_VOICE if DEFAULT_VOICE in names else names[0])
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    raise UsageError(tr("personaplex.unknown_voice", voice=wanted, voices=", ".join(names)))
