"""Everything the user reads or hears.

The key `timers.set` is the format string `set` of a language's `strings/timers.toml`.
"""

from sonia_tui.config.languages import DEFAULT_LANGUAGE, language_data
from sonia_tui.config.languages import LANGUAGES as LANGUAGES
from sonia_tui.config.languages import Language as Language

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
    text: str = language_data(language, f"strings/{area}")[name]
    return text.format(**fields)
