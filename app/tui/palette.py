"""Every action by name."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.fuzzy import FuzzySearch
from textual.widgets import OptionList

from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.app.tui.keymap import ACTIONS, Keymap
from sonia_tui.app.tui.theme_files import theme_names
from sonia_tui.config.strings import LANGUAGES, tr
from sonia_tui.engines.events import Task
from sonia_tui.widgets.prompt import Prompt
from sonia_tui.widgets.rows import fit, phrase

# Approving is done where the arguments can be read.
_LEFT_OUT = ("palette", "approve")


class Entry(NamedTuple):
    name: str
    key: str
    action: tuple[str, ...]


class Palette(Dialog):
    def __init__(self, keys: Keymap, tasks: Sequence[Task], run: Callable[..., None]) -> None:
        super().__init__()
        self._run = run
        self._entries = self._matches = list(_entries(keys, tasks))
        self._list = OptionList(compact=True)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        yield self.card(tr("keys.palette"), Prompt(placeholder=tr("keys.palette_hint")), self._list)

    def on_mount(self) -> None:
        self._offer("")

    def on_input_changed(self, event: Prompt.Changed) -> None:
        self._offer(event.value.strip())

    def on_key(self, event: events.Key) -> None:
        if event.key == "down":
            self._list.action_cursor_down()
        elif event.key == "up":
            self._list.action_cursor_up()

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.dismiss()
            self.app.call_later(self._run, *self._matches[event.option_index].action)

    def _offer(self, words: str) -> None:
        search = FuzzySearch()

        def score(entry: Entry) -> float:
            if entry.action[0].startswith(words.lower()):
                return float("inf")
            return search.match(words, entry.name)[0]

        self._matches = sorted(filter(score, self._entries), key=score, reverse=True)
        self._list.set_options(
            fit(Content.styled(entry.key, "$accent"), 6) + phrase(entry.name)
            for entry in self._matches
        )
        self._list.highlighted = 0


def _entries(keys: Keymap, tasks: Sequence[Task]) -> Iterator[Entry]:
    for id, action in ACTIONS.items():
        if action.place == "anywhere" and id not in _LEFT_OUT:
            yield Entry(tr(f"keys.{id}_help"), keys.label(id), (id,))
    for task in tasks:
        yield Entry(f"{tr('keys.cancel')}: {task.id} {task.label}", "", ("cancel", task.id))
    for name in theme_names():
        yield Entry(f"{tr('preferences.theme')}: {name}", "", ("change", "theme", name))
    for locale in LANGUAGES:
        name = f"{tr('preferences.locale')}: {tr(f'preferences.value_{locale}')}"
        yield Entry(name, "", ("change", "locale", locale))
