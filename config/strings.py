"""Everything the user reads or hears.

The key `timers.set` is the format string `set` in the strings of the timers, and
`timers.asking.amount` is in their table `[asking]`.
"""

from functools import cache

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, language_data

_locale: Language = DEFAULT_LANGUAGE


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
    return strings_of(area, language)[name].format(**fields)


@cache
def strings_of(area: str, language: Language) -> dict[str, str]:
    """A plug-in that lacks the language says them in English."""
    found: dict[str, str] = {}
    own = language_data(language, f"strings/{area}")
    for name, value in (own or language_data(DEFAULT_LANGUAGE, f"strings/{area}")).items():
        if isinstance(value, dict):
            found |= {f"{name}.{key}": text for key, text in value.items()}
        else:
            found[name] = value
    return found


def countdown(seconds: float) -> str:
    minutes, second = divmod(max(round(seconds), 0), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
