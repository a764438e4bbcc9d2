"""Finds a theme by name, among the built-in ones and the user's own files."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from textual.color import Color, ColorParseError
from textual.theme import Theme

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings.paths import themes_dir
from sonia_tui.config.strings import tr
from sonia_tui.themes.palettes import BUILT_IN, built_in_palette, make_theme


def theme_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_files()]))


def load_theme(name: str) -> Theme:
    name = name.lower()
    if path := _files().get(name):
        return make_theme(name, _palette(path))
    if name in BUILT_IN:
        return make_theme(name, built_in_palette(name))
    names = ", ".join(theme_names())
    raise UsageError(tr("themes.unknown", name=name, names=names, folder=themes_dir()))


def _files() -> dict[str, Path]:
    return {path.stem.lower(): path for path in sorted(themes_dir().glob("*.[tT][oO][mM][lL]"))}


def _palette(path: Path) -> dict[str, Any]:
    colours = _read(path)
    base = str(colours.pop("extends", "dark")).lower()
    if base not in BUILT_IN:
        raise UsageError(tr("themes.bad_base", path=path, names=", ".join(BUILT_IN)))
    palette = built_in_palette(base)
    known = [name for name in palette if name != "dark"]
    for name, value in colours.items():
        if name not in known:
            nearest = get_close_matches(name, [*known, "extends"], n=1, cutoff=0)[0]
            raise UsageError(tr("themes.unknown_colour", path=path, name=name, nearest=nearest))
        try:
            palette[name] = Color.parse(str(value).strip().lower()).hex6
        except (ColorParseError, ValueError):
            raise UsageError(tr("themes.bad_colour", path=path, name=name, value=value)) from None
    return palette | {"dark": Color.parse(palette["background"]).brightness < 0.5}


def _read(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file() or path.stat().st_size > limits.CONFIG_FILE_BYTES:
            raise UsageError(tr("themes.too_large", path=path, limit=limits.CONFIG_FILE_BYTES))
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(tr("themes.unreadable", path=path, cause=error)) from error
    return {name.lower(): value for name, value in table.items()}
