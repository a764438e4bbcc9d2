"""The user's lists, as they are now."""

from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from sonia_tui.app.port import SessionPort
from sonia_tui.app.tui.background import in_background
from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.widgets.rows import joined, phrase, prose


class ListsScreen(Dialog):
    def __init__(self, session: SessionPort) -> None:
        super().__init__()
        self._session = session
        self._text = Static()
        self._shown: object = None

    def compose(self) -> ComposeResult:
        yield self.card(tr("tui.lists"), VerticalScroll(self._text))

    def on_mount(self) -> None:
        self._read()
        self.set_interval(1, self._read)  # the user can go on adding by voice

    @work(exclusive=True)
    async def _read(self) -> None:
        try:
            lists = await in_background(self._session.lists)
        except SoniaError as error:
            self._shown = None
            self._text.update(prose(str(error), "$error"))
            return
        if lists == self._shown:
            return
        self._shown, rows = lists, []
        for name, items in lists.items():
            rows += [Content(""), phrase(name[:1].upper() + name[1:], "bold $primary")]
            rows += [phrase(f"  • {item}") for item in items]
        empty = prose(tr("tui.no_lists"), "$muted")
        self._text.update(joined(Content("\n"), rows[1:]) if rows else empty)
