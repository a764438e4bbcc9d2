"""The cards that open over the main screen."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.fuzzy import FuzzySearch
from textual.screen import ModalScreen
from textual.widget import Widget

from sonia_tui.config.strings import tr
from sonia_tui.widgets.menu import Choice, Menu
from sonia_tui.widgets.prompt import Prompt
from sonia_tui.widgets.rows import fit, phrase


class Dialog(ModalScreen[None]):
    """Escape closes it, as does a click outside or on its frame."""

    BINDINGS = [Binding("escape", "close")]  # noqa: RUF012

    def __init__(self, title: str, *children: Widget) -> None:
        super().__init__()
        self._card = Vertical(*children, classes="card")
        self.entitle(title)

    def compose(self) -> ComposeResult:
        yield self._card

    def entitle(self, title: str) -> None:
        self._card.border_title = Content(title)
        self._card.border_subtitle = Content(f"esc {tr('keys.close')}")

    def close_and(self, run: Callable[[], object]) -> None:
        if self.is_active:
            self.dismiss()
            run()

    def action_close(self) -> None:
        self.close_and(lambda: None)

    def on_click(self, event: events.Click) -> None:
        if not self._card.content_region.contains(*event.screen_offset):
            self.action_close()


class Entry(NamedTuple):
    name: str
    run: Callable[[], object]
    mark: str = ""  # a key, or a tick
    keyword: str = ""  # typing its start puts the entry first


class Picker(Dialog):
    """Entries that typing narrows down."""

    def __init__(self, title: str, entries: Sequence[Entry], cursor: int = 0) -> None:
        self._entries = entries
        self._menu = Menu()
        super().__init__(title, Prompt(placeholder=tr("keys.picker_hint")), self._menu)
        self._card.styles.height = len(entries) + 4
        self._menu.show(self._choices(entries), cursor)

    def on_key(self, event: events.Key) -> None:
        self._menu.steer(event.key)

    def on_input_submitted(self) -> None:
        self._menu.choose()

    def on_input_changed(self, event: Prompt.Changed) -> None:
        words, search = event.value.strip().lower(), FuzzySearch()

        def score(entry: Entry) -> float:
            if entry.keyword.startswith(words):
                return float("inf")
            return search.match(words, entry.name)[0]

        matches = sorted(filter(score, self._entries), key=score, reverse=True)
        self._menu.show(self._choices(matches), 0)

    def _choices(self, entries: Sequence[Entry]) -> list[Choice]:
        indent = max((len(entry.mark) for entry in self._entries), default=0) + 2
        return [
            Choice(
                fit(Content.styled(entry.mark, "$accent"), indent) + phrase(entry.name),
                partial(self.close_and, entry.run),
            )
            for entry in entries
        ]


class Question(Dialog):
    """A line to edit."""

    def __init__(self, title: str, prompt: Prompt, answered: Callable[[str], object]) -> None:
        super().__init__(title, prompt)
        self._answered = answered

    def on_input_submitted(self, event: Prompt.Submitted) -> None:
        self.close_and(partial(self._answered, event.value.strip()))
