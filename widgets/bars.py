"""The top and bottom rows of the screen."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import ContextUsed
from sonia_tui.widgets.models import ModelReport, progress
from sonia_tui.widgets.rows import DOT, Rows, button, flow, gauge, joined, phrase, spread

_GAP = Content("  ")
_FULL = 0.85


class Hint(NamedTuple):
    key: str
    label: str
    action: str


class TitleBar(Rows):
    def __init__(self, report: ModelReport) -> None:
        super().__init__()
        self._report = report
        self._used: ContextUsed | None = None

    def show_context(self, context: ContextUsed | None) -> None:
        self._used = context
        self.redraw()

    def _meter(self, width: int) -> Content:
        if not self._used:
            return Content("")
        share = min(self._used.used / max(self._used.size, 1), 1)
        bar = gauge(share, min(width // 12, 12), "$warning" if share >= _FULL else "$secondary")
        return Content.assemble((f"  {tr('tui.context')} ", "$muted"), bar, f" {share:.0%}")

    def draw(self, width: int) -> Sequence[Content]:
        # One that is still on its way goes first, where it cannot be cut off.
        models = sorted(self._report.current.values(), key=lambda model: model.stage == "ready")
        names = [phrase(m.model.rpartition("/")[2], "$muted") + progress(m, 0) for m in models]
        parts = [phrase(self._report.engine, "$muted"), *names] if self._report.engine else []
        clear = button(Content.styled(f"  {tr('keys.clear')}", "$muted"), "clear")
        left, right = Content.styled("◆ Sonia  ", "bold $primary"), self._meter(width) + clear
        fitting = flow(parts, width - left.cell_length - right.cell_length)[:1]
        return [spread(left + button(joined(DOT, fitting), "models"), right, width)]


class KeyBar(Rows):
    """Keys that can be clicked too. Those that do not fit leave, but the last two always stay."""

    _hints: Sequence[Hint] = ()

    def show(self, hints: Sequence[Hint]) -> None:
        self._hints = hints
        self.redraw()

    def draw(self, width: int) -> Sequence[Content]:
        parts = [
            button(Content.assemble((key, "bold $accent"), " ", (label, "$muted")), action)
            for key, label, action in self._hints
        ]
        right = joined(_GAP, parts[-2:]).pad_left(1)
        left = flow(parts[:-2], width - right.cell_length, _GAP)
        return [spread(left[0] if left else Content(""), right, width)]
