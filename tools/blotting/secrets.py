"""Keeps our own keys out of everything, and anybody's secrets out of what tools give back."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from sonia_tui.config.settings import Settings

BLOT = "[secret]"
SHORTEST_KEY = 8  # a shorter one is a placeholder such as "none", which ordinary text also holds
# Our keys, and the variables through which bash would run code that the policy never saw.
_WITHHELD = re.compile(
    r"(LLM|SONIA_\w+)_API_KEY|SONIA_CALENDAR|BASH_ENV|BASH_FUNC_.*", re.IGNORECASE
)


def without_secrets(text: str, settings: Settings) -> str:
    """Less the keys in the settings. Safe for any text, the user's own words too."""
    for secret in settings.secrets:
        if len(secret) >= SHORTEST_KEY:
            text = text.replace(secret, "[key]").replace(json.dumps(secret)[1:-1], "[key]")
    return text


def blotted(text: str, settings: Settings, known: Iterable[str] = ()) -> str:
    """For text from outside: less our keys, the `known` secrets, and whatever looks like one.

    Call it before the text is shortened, since the end of a secret does not look like one.
    """
    from sonia_tui.tools.blotting.named import named_secrets  # its patterns would delay Ready

    text = without_secrets(text, settings)
    spans = [*certain_secrets(text, [*settings.secrets, *known]), *named_secrets(text)]
    parts, at = [], 0
    for start, end in sorted(spans):
        if start >= at and end > start:
            parts += [text[at:start], BLOT]
        at = max(at, end) if end > start else at
    return "".join([*parts, text[at:]])


def certain_secrets(text: str, known: Iterable[str] = ()) -> list[tuple[int, int]]:
    """Where those are that need no name beside them: by their form, or since they are known."""
    from sonia_tui.tools.blotting.shapes import shaped_secrets

    secrets = {*known, *secret_values(os.environ)}
    return [*shaped_secrets(text), *(span for each in secrets for span in _places_of(each, text))]


def secret_values(variables: Mapping[str, str]) -> list[str]:
    """Those that would be blotted beside their names. `printenv NAME` shows one without."""
    return [value for name, value in variables.items() if _is_secret(name, value)]


@lru_cache(maxsize=1024)
def _is_secret(name: str, value: str) -> bool:
    from sonia_tui.tools.blotting.named import named_secrets

    is_word = value.isalpha() and len(value) < 2 * SHORTEST_KEY  # "postgres" is in other text too
    return not is_word and any(at == len(name) + 1 for at, _ in named_secrets(f"{name}={value}"))


def _places_of(secret: str, text: str) -> list[tuple[int, int]]:
    if len(secret) < SHORTEST_KEY:
        return []
    forms = "|".join(map(re.escape, (secret, json.dumps(secret)[1:-1])))
    places = [found.span() for found in re.finditer(forms, text)]
    last = text.rfind(secret[:SHORTEST_KEY])
    is_cut = last >= 0 and secret.startswith(text[last:])
    return [*places, (last, len(text))] if is_cut else places


def command_environment(settings: Settings) -> dict[str, str]:
    """The user's environment, less any variable that holds a key, whatever its name."""
    secrets = set(settings.secrets)

    def holds_one(value: str) -> bool:
        is_address = "://" in value and without_secrets(value, settings) != value
        return is_address or not secrets.isdisjoint([value, *value.split()])

    return {
        name: value
        for name, value in os.environ.items()
        if not _WITHHELD.fullmatch(name) and not holds_one(value)
    }
