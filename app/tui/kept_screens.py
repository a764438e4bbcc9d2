"""The user's lists and notes, as they are now."""

from textual import work
from textual.app import ComposeResult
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
    title_key: str
    empty_key: str

    def __init__(self, session: SessionPort) -> None:
        super().__init__()
        self.session = session
        self._text = Static()
        self._shown: object = None

    def rows(self) -> list[Content]:
        """Reads the disk. Raises SoniaError."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self.card(tr(self.title_key), VerticalScroll(self._text))

    def on_mount(self) -> None:
        self._read()
        self.set_interval(1, self._read)  # the user can go on adding by voice

    @work(exclusive=True)
    async def _read(self) -> None:
        try:
            rows = await in_background(self.rows)
        except SoniaError as error:
            rows = [prose(str(error), "$error")]
        if rows != self._shown:
            self._shown = rows
            self._text.update(joined(Content("\n"), rows or [prose(tr(self.empty_key), "$muted")]))


class ListsScreen(KeptScreen):
    title_key, empty_key = "tui.lists", "tui.no_lists"

    def rows(self) -> list[Content]:
        rows = []
        for name, items in self.session.contents("lists").items():
            rows += [Content(""), phrase(name[:1].upper() + name[1:], "bold $primary")]
            rows += [phrase(f"  • {item}") for item in items]
        return rows[1:]


class NotesScreen(KeptScreen):
    title_key, empty_key = "tui.notes", "tui.no_notes"

    def rows(self) -> list[Content]:
        numbered = enumerate(self.session.contents("notes").get("", ()), 1)
        return [phrase(f"{number}. ", "bold $primary") + prose(note) for number, note in numbered]
