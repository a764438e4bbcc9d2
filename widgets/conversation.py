"""The conversation. Only what is in sight is drawn, so its length costs nothing."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import TypeGuard

from textual import events
from textual.binding import Binding
from textual.cache import LRUCache
from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import (
    AgentAnswer,
    Assistant,
    Line,
    Notice,
    Outside,
    Partial,
    ToolUsed,
    Transcript,
    User,
)
from sonia_tui.widgets.items import Item, Step, item_rows, text_of
from sonia_tui.widgets.rows import BLANK, Rows, button, fit, spread
from sonia_tui.widgets.viewport import Position, Viewport
from sonia_tui.widgets.welcome import welcome_rows

MAX_ASIDES = 500  # notices and timeline steps; the oldest leave
_LONGEST_ROW = 116  # columns; wider prose is hard to read
_LIVE_CHARACTERS = 4000  # of a reply in progress, which is drawn again at every word
_WHEEL_ROWS = 3
_TIME_WIDTH = 8


class ConversationView(Rows, can_focus=True):
    title_key = "tui.conversation"
    BINDINGS = [  # noqa: RUF012
        Binding("up", "step(-1)"),
        Binding("down", "step(1)"),
        Binding("home", "first"),
        Binding("end", "last"),
    ]

    def __init__(self, retry_key: str, source_key: str) -> None:
        super().__init__(classes="card")
        self.shows_times = False
        self._suggestions: Sequence[str] = ()
        self._retry_key, self._source_key = retry_key, source_key
        self._last_cited: Line | None = None
        self._items: list[Item] = []
        self._asides = self._only_lines_before = 0
        self._partial: Partial | None = None
        self._unfolded: set[int] = set()
        self._selected: int | None = None
        self._hovered: int | None = None
        self._sought: re.Pattern[str] | None = None
        self._width = 80
        self._dragging = False
        self._visible: list[Position] = []
        self._viewport = Viewport(self._count, lambda index: len(self._rows_of(index)))
        self._drawn: LRUCache[object, tuple[Item, list[Content]]] = LRUCache(256)

    @property
    def lines(self) -> list[Line]:
        return [item for item in self._items if isinstance(item, Line)]

    @property
    def selected(self) -> Line | None:
        item = None if self._selected is None else self._items[self._selected]
        return item if isinstance(item, Line) else None

    @property
    def cited(self) -> Line | None:
        """The reply whose source the key opens: the selected one, or else the latest with any."""
        return self.selected if _has_sources(self.selected) else self._last_cited

    def suggest(self, suggestions: Sequence[str]) -> None:
        """For as long as nothing has been said."""
        self._suggestions = suggestions
        self.redraw()

    def add(self, item: Line | Notice | Step | Outside | AgentAnswer) -> None:
        before = self._items[-1] if self._items else None
        was_typed = isinstance(before, User) and before.text.startswith("/run ")
        if was_typed and isinstance(item, ToolUsed) and "\n" in item.result:
            self._unfolded.add(item.checkpoint)
        if _has_sources(item):
            self._last_cited = item
        self._items.append(item)
        self._asides += not isinstance(item, Line)
        if self._asides > MAX_ASIDES:
            self._drop_oldest_aside()
        self.redraw()

    def show_partial(self, text: str) -> None:
        self._partial = Partial(text[-_LIVE_CHARACTERS:]) if text else None
        self.redraw()

    def replace(self, transcript: Transcript) -> None:
        # What was said while the stored conversation opened must stay in sight.
        restored = transcript.reason == "restored"
        asides = [item for item in self._items if restored and not isinstance(item, Line)]
        self._items, self._asides = [*transcript.lines, *asides], len(asides)
        self._only_lines_before = len(transcript.lines)
        self._last_cited = next(filter(_has_sources, reversed(transcript.lines)), None)
        self._partial = self._hovered = None
        self.release()

    def release(self) -> None:
        """Drop the selection and follow the end again."""
        self._selected = self._sought = self._viewport.anchor = None
        self.redraw()

    def fold(self, checkpoint: int) -> None:
        self._unfolded ^= {checkpoint}
        if self._selected is not None:
            self._viewport.reveal(self._selected)
        self.redraw()

    def scroll_rows(self, rows: int) -> None:
        self._viewport.scroll(rows)
        self.redraw()

    def find(self, words: str, step: int = 0) -> tuple[int, int]:
        """Select the newest match, or the one `step` from the selection. Gives its rank of all."""
        sought = self._sought = re.compile(re.escape(words), re.IGNORECASE)
        found = [
            index
            for index, item in enumerate(self._items)
            if words and isinstance(item, Line) and sought.search(text_of(item))
        ]
        if not found:
            self.release()
            return 0, 0
        rank = found.index(self._selected) + step if step and self._selected in found else -1
        rank %= len(found)
        if isinstance(tool := self._items[found[rank]], ToolUsed):
            self._unfolded.add(tool.checkpoint)
        rows = enumerate(self._rows_of(found[rank]))
        self._select(found[rank], next((y for y, row in rows if sought.search(row.plain)), 0))
        return rank + 1, len(found)

    def retranslate(self) -> None:
        self._drawn.clear()
        super().retranslate()

    def action_step(self, step: int) -> None:
        if self._selected is not None:
            self._select_from(self._selected + step, step)

    def action_first(self) -> None:
        self._select_from(0, 1)

    def action_last(self) -> None:
        self._select_from(len(self._items) - 1, -1)

    def on_focus(self) -> None:
        if self._selected is None and self._visible:
            self._select_from(min(self._visible[-1][0], len(self._items) - 1), -1)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-_WHEEL_ROWS)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.get_content_offset_capture(self).x == self.size.width - 1:
            self._dragging = True
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        y = event.get_content_offset_capture(self).y
        if self._dragging:
            share = min(max(y / max(self.size.height - 1, 1), 0), 1)
            self._viewport.go_to((round(share * self._count()), 0))
            self.redraw()
        else:
            self._hover(self._visible[y][0] if 0 <= y < len(self._visible) else None)

    def on_leave(self) -> None:
        self._hover(None)

    def draw(self, width: int) -> Sequence[Content]:
        height = self.size.height
        self._width, self._viewport.height = width, max(height, 1)
        self._visible = self._viewport.visible()
        rows = [self._decorated(index, y) for index, y in self._visible]
        if self._count() == self._asides and len(rows) < height - 1:
            rows += [BLANK] * bool(rows)
            return rows + welcome_rows(self._suggestions, width, height - len(rows))
        if not rows:
            return rows
        if self._viewport.anchor is not None and self._selected is None:
            newer = button(Content.styled(f" ↓ {tr('tui.newer')} ", "reverse $primary"), "follow")
            rows[-1] = spread(rows[-1], newer, width - 2)
        thumb = self._thumb(height)
        bar = Content.styled("▐", "$muted")
        return [fit(row, width - 1) + bar if y in thumb else row for y, row in enumerate(rows)]

    def _count(self) -> int:
        return len(self._items) + (self._partial is not None)

    def _item(self, index: int) -> Item:
        return self._partial if self._partial and index == len(self._items) else self._items[index]

    def _text_width(self) -> int:
        margin = (6 if self._width < 60 else 13) + _TIME_WIDTH * self.shows_times
        return min(self._width - margin, _LONGEST_ROW)

    def _rows_of(self, index: int) -> list[Content]:
        item = self._item(index)
        unfolded = isinstance(item, ToolUsed) and item.checkpoint in self._unfolded
        spaced = index > 0 and isinstance(item, User) and not self.short
        source_key = self._source_key if item is self.cited else ""
        looks = (self._width, unfolded, spaced, source_key)
        key = (None if item is self._partial else id(item), looks)
        if (drawn := self._drawn.get(key)) is None or drawn[0] is not item:
            self._drawn.discard(key)
            rows = item_rows(item, self._text_width(), unfolded, self._retry_key, source_key)
            drawn = self._drawn[key] = (item, [BLANK] * spaced + rows)
        return drawn[1]

    def _decorated(self, index: int, y: int) -> Content:
        item, rows = self._item(index), self._rows_of(index)
        first = int(rows[0] is BLANK)
        if y < first or not isinstance(item, Line):
            return rows[y].pad_left(1)
        selected = index == self._selected
        active = selected or index == self._hovered
        row = rows[y].highlight_regex(self._sought, style="reverse") if self._sought else rows[y]
        row = Content.styled("▌" if selected else " ", "$primary") + row
        margin = self._margin(item, active) if y == first else BLANK
        row = spread(row, margin, self._width - 1)
        return row.stylize_before("on $surface") if active else row

    def _margin(self, line: Line, active: bool) -> Content:
        number = "" if self._width < 60 else f"{line.checkpoint} "
        if not active:
            number = f"{_time_of(line)}  {number}" if self.shows_times else number
            return Content.styled(number, "$muted 70%")
        copy = button(Content.styled(f" {tr('keys.copy')} ", "$secondary"), "copy", line.checkpoint)
        return copy + button(Content.styled(f"← {number}", "$accent"), "rewind", line.checkpoint)

    def _thumb(self, height: int) -> range:
        """The scrollbar counts items, since their heights are not known."""
        (first, offset), (last, _) = self._visible[0], self._visible[-1]
        at_end = self._viewport.anchor is None
        if at_end and (first, offset) == (0, 0):
            return range(0)
        size = max(1, min(height * (last - first + 1) // self._count(), height - 1))
        top = height - size if at_end else min(height * first // self._count(), height - size)
        return range(top, top + size)

    def _hover(self, index: int | None) -> None:
        if index != self._hovered:
            self._hovered = index
            self.redraw()

    def _select_from(self, start: int, step: int) -> None:
        for index in range(start, len(self._items) if step > 0 else -1, step):
            if isinstance(self._items[index], Line):
                self._select(index)
                return

    def _select(self, index: int, row: int = 0) -> None:
        self._selected = index
        self._viewport.reveal(index, row)
        self.redraw()

    def _drop_oldest_aside(self) -> None:
        later = range(self._only_lines_before, len(self._items))
        gone = next(index for index in later if not isinstance(self._items[index], Line))
        self._only_lines_before = gone
        del self._items[gone]
        self._asides -= 1
        if self._selected is not None and self._selected > gone:
            self._selected -= 1
        if (anchor := self._viewport.anchor) and anchor[0] > gone:
            self._viewport.anchor = (anchor[0] - 1, anchor[1])


def _has_sources(item: Item | None) -> TypeGuard[Assistant]:
    return isinstance(item, Assistant) and bool(item.sources)


def _time_of(line: Line) -> str:
    if isinstance(line, ToolUsed) or not line.at:
        return ""
    moment = datetime.fromtimestamp(line.at)
    if moment.date() == date.today():
        return f"{moment:%H:%M}"
    return f"{moment.day} {tr('clock.months').split()[moment.month - 1][:3]} {moment:%H:%M}"
