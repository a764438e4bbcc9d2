"""The user's lists and notes, as they are now."""

from collections.abc import Callable

from textual import work
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from sonia_tui.app.session.port import SessionPort
from sonia_tui.app.tui.background import in_background
from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.widgets.rows import joined, phrase, prose


class KeptScreen(Dialog):
    def __init__(self, title: str, if_empty: str, rows: Callable[[], list[Content]]) -> None:
        """`rows` reads the disk, and raises SoniaError."""
        self._text = Static()
        super().__init__(title, VerticalScroll(self._text))
        self._if_empty, self._rows = if_empty, rows
        self._shown: object = None

    def on_mount(self) -> None:
        self._read()
        self.set_interval(1, self._read)  # the user can go on adding by voice

    @work(exclusive=True)
    async def _read(self) -> None:
        try:
            rows = await in_background(self._rows)
        except SoniaError as error:
            rows = [prose(str(error), "$error")]
        if rows != self._shown:
            self._shown = rows
            self._text.update(joined(Content("\n"), rows or [prose(self._if_empty, "$muted")]))


def lists_screen(session: SessionPort) -> KeptScreen:
    def read() -> list[Content]:
        rows = []
        for name, items in session.contents("lists").items():
            rows += [Content(""), phrase(name[:1].upper() + name[1:], "bold $primary")]
            rows += [phrase(f"  • {item}") for item in items]
        return rows[1:]

    return KeptScreen(tr("tui.lists"), tr("tui.no_lists"), read)


def notes_screen(session: SessionPort) -> KeptScreen:
    def read() -> list[Content]:
        numbered = enumerate(session.contents("notes").get("", ()), 1)
        return [phrase(f"{number}. ", "bold $primary") + prose(note) for number, note in numbered]

    return KeptScreen(tr("tui.notes"), tr("tui.no_notes"), read)
