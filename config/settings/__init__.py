"""Every setting, with its default. `llm_model` is also `SONIA_LLM_MODEL` and `--llm-model`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import platformdirs

from sonia_tui.config.languages import LANGUAGES, Language

if TYPE_CHECKING:
    _Spoken = str
else:
    _Spoken = Literal[("auto", *LANGUAGES)]


@dataclass(frozen=True)
class Range:
    low: float
    high: float


@dataclass(frozen=True)
class Settings:
    """An empty string or None means "choose for me"."""

    engine: str = "cascade"
    model: str = ""
    locale: Language = "en"
    language: _Spoken = "auto"
    system_prompt: Literal["assistant", "focused", "customer-service", "teacher"] = "assistant"
    system_prompt_text: str = ""
    greet: bool = False

    microphone: str = ""
    speaker: str = ""
    aec: bool = True
    listen_mode: Literal["open", "half-duplex", "push-to-talk", "name"] = "open"
    name: str = "Sonia"
    patience: Literal["normal", "patient", "very-patient", "over"] = "normal"

    asr_model: str = ""
    asr_second_model: str = ""
    asr_url: str = ""
    turn_model: str = ""
    tts_model: str = ""
    tts_url: str = ""
    speech_api_key: str = field(default="", repr=False)
    voice: str = ""
    speed: Annotated[float, Range(0.5, 2)] = 1.0
    volume: Annotated[float, Range(0.1, 2)] = 1.0

    llm_base_url: str = ""
    llm_model: str = ""
    llm_api_key: str = field(default="", repr=False)
    llm_max_tokens: Annotated[int, Range(1, 100_000)] = 400
    llm_temperature: Annotated[float, Range(0, 2)] = 0.7
    llm_context_window: Annotated[int, Range(0, 10_000_000)] = 0
    llm_timeout_seconds: Annotated[float, Range(0.1, 3600)] = 60.0
    llm_tools: bool = True
    llm_via_pi: bool = False
    pi_command: str = "pi"
    pi_model: str = ""
    pi_tools: bool = False
    judge_base_url: str = ""
    judge_model: str = ""
    judge_api_key: str = field(default="", repr=False)
    embedding_model: str = ""

    tool_gate: bool = True
    cmd_mode: Literal["off", "ask", "auto"] = "ask"
    cmd_timeout_seconds: Annotated[float, Range(0.1, 86_400)] = 30.0
    skills_dir: Path | None = None
    mcp_config: Path | None = None
    mcp_server: str = ""
    mcp_write_policy: Literal["confirm", "deny", "allow"] = "confirm"
    mcp_timeout_seconds: Annotated[float, Range(0.1, 3600)] = 15.0
    agent: str = ""
    agent_timeout_seconds: Annotated[float, Range(0.1, 86_400)] = 180.0

    chat_persist: bool = True
    data_dir: Path = field(default_factory=lambda: platformdirs.user_data_path("sonia-tui"))
    cache_dir: Path = field(default_factory=lambda: platformdirs.user_cache_path("sonia-tui"))

    theme: str = "dark"
    keymap: Mapping[str, str] = field(default_factory=dict)
    show_times: bool = False
    debug_timeline: bool = False

    rnnt_turn_taking: bool = True
    prebuffer_frames: Annotated[int, Range(0, 50)] = 3
    live_speech_context_seconds: Annotated[float, Range(0, 3600)] = 20.0
    voicechat_tools: str = ""
    audio_temperature: Annotated[float, Range(0, 5)] = 0.8
    text_temperature: Annotated[float, Range(0, 5)] = 0.7
    audio_top_k: Annotated[int, Range(0, 100_000)] = 250
    text_top_k: Annotated[int, Range(0, 100_000)] = 25
    repetition_penalty: Annotated[float, Range(1, 5)] = 1.2
    max_steps: Annotated[int, Range(0, 10_000_000)] = 0
    seed: Annotated[int | None, Range(0, 2**32 - 1)] = None
    maximum_suspect_onset_transients: Annotated[int | None, Range(0, 100_000)] = None

    ring_seconds: Annotated[float, Range(0, 3600)] = 120.0
    notifications: bool = True
    library: tuple[str, ...] = ()
    kiwix_url: str = "https://opds.library.kiwix.org"
    calendar: tuple[str, ...] = ()
    weather: bool = False
    weather_place: str = ""
    weather_units: Literal["celsius", "fahrenheit"] = "celsius"
    weather_url: str = "https://api.open-meteo.com"
    geocoding_url: str = "https://geocoding-api.open-meteo.com"
    searxng_url: str = ""
    wikipedia: bool = False
    wikipedia_url: str = "https://{language}.wikipedia.org"
    wikipedia_contact: str = ""

    @property
    def secrets(self) -> tuple[str, ...]:
        """The values that must never reach a log, an event or a child process."""
        # Whoever has a private calendar's address can read it, by webcal as by https.
        addresses = (each.partition("://")[2] for each in self.calendar)
        return tuple(filter(None, (*(getattr(self, name) for name in SECRETS), *addresses)))


SECRETS = ("llm_api_key", "judge_api_key", "speech_api_key")


def usual_language(settings: Settings) -> Language:
    return settings.locale if settings.language == "auto" else settings.language
