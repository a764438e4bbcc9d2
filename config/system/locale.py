"""The language that the user's system is set to."""

import os
import sys
from pathlib import Path

from sonia_tui.config.languages import LANGUAGES, Language

_NO_LANGUAGE = ("", "C", "POSIX", "UTF-8")


def system_locale() -> Language:
    """The first of the user's preferred languages that we speak, or else English."""
    wanted = (name[:2].lower() for name in _preferences())
    return next((ours for code in wanted for ours in LANGUAGES if code == ours), "en")


def _preferences() -> list[str]:
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    locale = next(filter(None, names), "")
    if locale.partition(".")[0] not in _NO_LANGUAGE:
        return [*os.environ.get("LANGUAGE", "").split(":"), locale]
    # Terminal on macOS leaves LANG unset when the language and the region do not match.
    return _macos_preferences() if sys.platform == "darwin" and not locale else []


def _macos_preferences() -> list[str]:
    import plistlib

    path = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
    try:
        return list(plistlib.loads(path.read_bytes())["AppleLanguages"])
    except (OSError, ValueError, KeyError):
        return []
