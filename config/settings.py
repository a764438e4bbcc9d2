"""Every setting, with its default. `llm_model` is also `SONIA_LLM_MODEL` and `--llm-model`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import platformdirs

from sonia_tui.config.strings import Language


@dataclass(frozen=True)
class Settings:
    """An empty string or None means "choose for me"."""

    engine: str = "cascade"
    model: str = ""
    locale: Language = "en"
    language: Literal["auto", "en", "it"] = "auto"
    system_prompt: Literal["assistant", "focused", "customer-service", "teacher"] = "assistant"
    system_prompt_text: str = ""
    greet: bool = False

    microphone: str = ""
    speaker: str = ""
    aec: bool = True
    listen_mode: Literal["open", "half-duplex", "push-to-talk"] = "open"

    asr_model: str = ""
    asr_url: str = ""
    turn_model: str = ""
    tts_model: str = ""
    tts_url: str = ""
    speech_api_key: str = field(default="", repr=False)
    voice: str = ""
    speed: float = 1.0

    llm_base_url: str = ""
    llm_model: str = ""
    llm_api_key: str = field(default="", repr=False)
    llm_max_tokens: int = 400
    llm_temperature: float = 0.7
    llm_context_window: int = 0
    llm_timeout_seconds: float = 60.0
    llm_via_pi: bool = False
    pi_command: str = "pi"
    pi_model: str = ""
    pi_tools: bool = False
    judge_base_url: str = ""
    judge_model: str = ""
    judge_api_key: str = field(default="", repr=False)

    tool_gate: bool = True
    cmd_mode: Literal["off", "ask", "auto"] = "ask"
    cmd_timeout_seconds: float = 30.0
    skills_dir: Path | None = None
    mcp_config: Path | None = None
    mcp_server: str = ""
    mcp_write_policy: Literal["confirm", "deny", "allow"] = "confirm"
    mcp_timeout_seconds: float = 15.0

    chat_persist: bool = True
    data_dir: Path = field(default_factory=lambda: platformdirs.user_data_path("sonia-tui"))
    cache_dir: Path = field(default_factory=lambda: platformdirs.user_cache_path("sonia-tui"))

    theme: str = "dark"
    keymap: Mapping[str, str] = field(default_factory=dict)
    debug_timeline: bool = False

    rnnt_turn_taking: bool = True
    prebuffer_frames: int = 3
    live_speech_context_seconds: float = 20.0
    audio_temperature: float = 0.8
    text_temperature: float = 0.7
    audio_top_k: int = 250
    text_top_k: int = 25
    repetition_penalty: float = 1.2
    max_steps: int = 0
    seed: int | None = None
    maximum_suspect_onset_transients: int | None = None

    @property
    def secrets(self) -> tuple[str, ...]:
        """The values that must never reach a log, an event or a child process."""
        return tuple(filter(None, (self.llm_api_key, self.judge_api_key, self.speech_api_key)))
