"""Keeps the keys in the settings out of events, tool results, logs and commands."""

import json
import os
import re

from sonia_tui.config.settings import Settings

SHORTEST_KEY = 8  # a shorter one is a placeholder such as "none", which ordinary text also holds
# Our keys, and the variables through which bash would run code that the policy never saw.
_WITHHELD = re.compile(r"(LLM|SONIA_\w+)_API_KEY|BASH_ENV|BASH_FUNC_.*", re.IGNORECASE)


def without_secrets(text: str, settings: Settings) -> str:
    for secret in settings.secrets:
        if len(secret) >= SHORTEST_KEY:
            text = text.replace(secret, "[key]").replace(json.dumps(secret)[1:-1], "[key]")
    return text


def command_environment(settings: Settings) -> dict[str, str]:
    """The user's environment, less any variable that holds a key, whatever its name."""
    secrets = set(settings.secrets)
    return {
        name: value
        for name, value in os.environ.items()
        if not _WITHHELD.fullmatch(name) and secrets.isdisjoint([value, *value.split()])
    }
