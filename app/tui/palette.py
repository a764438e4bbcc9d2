"""Every action by name."""

from collections.abc import Callable, Sequence
from functools import partial

from sonia_tui.app.tui.dialog import Entry, Picker
from sonia_tui.app.tui.keymap import ACTIONS, Keymap
from sonia_tui.app.tui.theme_files import theme_names
from sonia_tui.config.languages import LANGUAGES, language_name
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Task

# Approving is done where the arguments can be read.
_LEFT_OUT = ("palette", "approve", "always")


def palette(keys: Keymap, tasks: Sequence[Task], run: Callable[..., None]) -> Picker:
    entries = [
        Entry(tr(f"keys.{id}_help"), partial(run, id), keys.label(id), id)
        for id, action in ACTIONS.items()
        if action.place == "anywhere" and id not in _LEFT_OUT
    ]
    for id in ("lists", "notes", "mcp", "times"):
        entries.append(Entry(tr(f"keys.{id}_help"), partial(run, id), keyword=id))
    for task in tasks:
        name = f"{tr('keys.cancel')}: {task.id} {task.label}"
        entries.append(Entry(name, partial(run, "cancel", task.id)))
    for theme in theme_names():
        name = f"{tr('preferences.theme')}: {theme}"
        entries.append(Entry(name, partial(run, "change", "theme", theme)))
    for locale in LANGUAGES:
        name = f"{tr('preferences.locale')}: {language_name(locale)}"
        entries.append(Entry(name, partial(run, "change", "locale", locale)))
    return Picker(tr("keys.palette"), entries)
