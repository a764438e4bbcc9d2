"""A list to choose from, by arrows and Enter or by mouse."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content

from sonia_tui.widgets.rows import Rows, spread


class Choice(NamedTuple):
    text: Content
    run: Callable[[], object] | None = None  # None for a heading, which the cursor skips


class Menu(Rows):
    def __init__(self) -> None:
        super().__init__()
        self._choices: Sequence[Choice] = ()
        self._cursor = 0
        self._top = 0

    def show(self, choices: Sequence[Choice], cursor: int | None = None) -> None:
        self._choices = choices
        self._cursor = self._cursor if cursor is None else cursor
        self.step(0)

    def step(self, step: int) -> None:
        stops = [index for index, choice in enumerate(self._choices) if choice.run]
        if stops:
            at = stops.index(self._cursor) if self._cursor in stops else 0
            self._cursor = stops[min(max(at + step, 0), len(stops) - 1)]
        self.redraw()

    def choose(self) -> None:
        if self._choices and (run := self._choices[self._cursor].run):
            run()

    def steer(self, key: str) -> None:
        page = self.size.height // 2
        self.step({"up": -1, "down": 1, "pageup": -page, "pagedown": page}.get(key, 0))

    def on_mouse_scroll_up(self) -> None:
        self.step(-1)

    def on_mouse_scroll_down(self) -> None:
        self.step(1)

    def on_click(self, event: events.Click) -> None:
        event.stop()
        index = self._top + event.y
        if index < len(self._choices) and self._choices[index].run:
            self._cursor = index
            self.redraw()
            self.choose()

    def draw(self, width: int) -> Sequence[Content]:
        height, count = self.size.height, len(self._choices)
        # A row of context stays in sight on each side of the cursor.
        top = max(min(self._top, self._cursor - 1), self._cursor - max(height - 2, 0))
        self._top = max(min(top, count - height), 0)
        shown = range(self._top, min(self._top + height, count))
        more = {shown.start: "↑" * (shown.start > 0), shown.stop - 1: "↓" * (shown.stop < count)}
        return [self._row(index, more.get(index, ""), width) for index in shown]

    def _row(self, index: int, more: str, width: int) -> Content:
        chosen = index == self._cursor
        text = Content.styled("▌" if chosen else " ", "$primary") + self._choices[index].text
        row = spread(text, Content.styled(more, "$muted"), width)
        return row.stylize_before("bold on $primary 15%") if chosen else row
