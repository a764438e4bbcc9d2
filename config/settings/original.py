"""The keys of the original Sonia's `.env` that have another name here.

They count only in an env file: in the environment, DATA_DIR is as likely to be another program's.
"""

import os
from collections.abc import Mapping
from pathlib import Path

_ONLY_UNPREFIXED = (
    "DATA_DIR", "LLM_MAX_TOKENS", "LLM_TEMPERATURE", "LLM_CONTEXT_WINDOW", "PI_MODEL", "TOOL_GATE",
    "ASR_URL", "ASR_MODEL", "TTS_URL", "TTS_MODEL", "SEARXNG_URL",
)  # fmt: skip
_SETTINGS = {key: key for key in _ONLY_UNPREFIXED} | {
    "LLM_ENABLE_TOOLS": "LLM_TOOLS",
    "PI_CMD": "PI_COMMAND",
    "DECISION_BASE_URL": "JUDGE_BASE_URL",
    "DECISION_MODEL": "JUDGE_MODEL",
    "CMD_TIMEOUT_S": "CMD_TIMEOUT_SECONDS",
    "TTS_VOICE": "VOICE",
    "MIC_TARGET": "MICROPHONE",
    "SPK_TARGET": "SPEAKER",
    "WEATHER_TOOLS": "WEATHER",
}
# These name something on a server, and mean nothing without it.
_SERVER_OF = {"ASR_MODEL": "ASR_URL", "TTS_MODEL": "TTS_URL", "TTS_VOICE": "TTS_URL"}


def in_our_terms(written: Mapping[str, str], folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The variables under our names, and how the renamed ones were spelt. Our own names win."""
    variables, spelt = dict(written), {}
    for key in _SETTINGS.keys() & written.keys():
        if key in _SERVER_OF and not written.get(_SERVER_OF[key], "").strip():
            continue
        value, ours = variables.pop(key).strip(), f"SONIA_{_SETTINGS[key]}"
        if value and ours not in variables:
            if key == "DATA_DIR" and not (value := os.path.expandvars(value)).startswith("~"):
                value = str(folder / value)  # it always ran from the folder of its .env
            variables[ours], spelt[ours] = value, key
    return variables, spelt
