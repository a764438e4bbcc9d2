"""What the settings, the help and the palette have in common."""

from textual import events
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from sonia_tui.config.strings import tr


class Dialog(ModalScreen[None]):
    """A card over the main screen. Escape closes it, as does a click outside or on its frame."""

    BINDINGS = [Binding("escape", "close")]  # noqa: RUF012

    def card(self, title: str, *children: Widget) -> Vertical:
        card = Vertical(*children, classes="card")
        card.border_title = Content(title)
        card.border_subtitle = Content(f"esc {tr('keys.close')}")
        return card

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        card = self.query_one(".card")
        if event.widget in (self, card) and not card.content_region.contains(*event.screen_offset):
            self.action_close()
