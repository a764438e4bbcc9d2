"""A palette is a TOML table of named colours, from which a Textual theme is made."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from textual.theme import Theme

BUILT_IN = ("dark", "light", "high-contrast")
STYLESHEET = str(files("sonia_tui.themes") / "sonia.tcss")


def built_in_palette(name: str) -> dict[str, Any]:
    return tomllib.loads((files("sonia_tui.themes") / f"{name}.toml").read_text(encoding="utf-8"))


def make_theme(name: str, palette: Mapping[str, Any]) -> Theme:
    colours = dict(palette)
    variables = {
        "muted": colours.pop("muted"),
        "faint": colours.pop("faint"),
        "input-selection-background": palette["faint"],
        "scrollbar": palette["faint"],
        "scrollbar-background": palette["surface"],
    }
    return Theme(name, panel=palette["surface"], text_alpha=1, variables=variables, **colours)
