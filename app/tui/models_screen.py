"""What runs and why anything was passed over, with room for all of it."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.config.strings import tr
from sonia_tui.widgets.models import ModelList, ModelReport


class ModelsScreen(Dialog):
    def __init__(self, report: ModelReport) -> None:
        super().__init__()
        self._list = ModelList(report)

    def compose(self) -> ComposeResult:
        yield self.card(tr("tui.models"), VerticalScroll(self._list))

    def on_mount(self) -> None:
        self.set_interval(0.5, self._list.redraw)  # downloads go on behind it
