"""The passages that her answers rest on, one at a time."""

from collections.abc import Sequence

from textual import events
from textual.containers import VerticalScroll
from textual.content import Content

from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Source
from sonia_tui.widgets.rows import Pressed, Rows, button, spread
from sonia_tui.widgets.sources import Passage, SourceHeading

_ROWS_ABOVE_QUOTE = 2


class SourceScreen(Dialog):
    def __init__(self, sources: Sequence[Source], at: int) -> None:
        """`sources` has the oldest first."""
        self._sources, self._at = sources, at
        self._heading, self._passage = SourceHeading(sources[at]), Passage(sources[at])
        self._scroll, self._steps = VerticalScroll(self._passage), _Steps()
        super().__init__("", self._heading, self._scroll, self._steps)
        self._steps.display = len(sources) > 1

    def on_mount(self) -> None:
        self._show(self._at)

    def on_resize(self) -> None:
        self.call_after_refresh(self._reveal_quote)

    def on_key(self, event: events.Key) -> None:
        if step := {"left": -1, "right": 1}.get(event.key):
            self._show(self._at + step)

    def on_pressed(self, pressed: Pressed) -> None:
        pressed.stop()
        self._show(self._at + int(pressed.arguments[0]))

    def _show(self, at: int) -> None:
        if at not in range(count := len(self._sources)):
            return
        self._at = at
        self.entitle(tr("sources.numbered", number=at + 1, count=count))
        self._heading.source = self._passage.source = self._sources[at]
        self._steps.has_earlier, self._steps.has_later = at > 0, at < count - 1
        for part in (self._heading, self._passage, self._steps):
            part.redraw()
        self.call_after_refresh(self._reveal_quote)

    def _reveal_quote(self) -> None:
        rows, height = self._passage.quoted_rows(), self._scroll.size.height
        above = min(_ROWS_ABOVE_QUOTE, max(height - len(rows), 0))
        top = rows[0] - above if rows and rows[-1] >= height else 0
        self._scroll.scroll_to(y=top, animate=False)


class _Steps(Rows):
    has_earlier = has_later = False

    def draw(self, width: int) -> Sequence[Content]:
        earlier = Content.assemble(("← ", "bold $accent"), (tr("sources.earlier"), "$muted"))
        later = Content.assemble((tr("sources.later"), "$muted"), (" →", "bold $accent"))
        left = button(earlier, "step", -1) if self.has_earlier else Content("")
        return [spread(left, button(later, "step", 1) if self.has_later else Content(""), width)]
