"""Everything the user reads or hears, in English and Italian.

The key `timers.set` is the table `[set]` of `timers.toml`, whose `en` and `it` are format strings.
"""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

Language = Literal["en", "it"]
LANGUAGES: tuple[Language, ...] = ("en", "it")

_locale: Language = "en"


def set_locale(locale: Language) -> None:
    global _locale
    _locale = locale


def current_locale() -> Language:
    return _locale


def tr(key: str, /, **fields: object) -> str:
    """The string in the language of the interface."""
    return tr_in(_locale, key, **fields)


def tr_in(language: Language, key: str, /, **fields: object) -> str:
    """The string in the language of one turn."""
    area, name = key.split(".", 1)
    return _table(area)[name][language].format(**fields)


@cache
def _table(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__name__) / f"{area}.toml").read_text(encoding="utf-8"))
