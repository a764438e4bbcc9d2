"""The base of every widget here: rows of text, of which only the changed ones are repainted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual
from textual.widget import Widget

from sonia_tui.config.safe_text import inert
from sonia_tui.config.strings import tr

SHORT_BELOW = 22  # terminal rows
BLANK = Content("")
DOT = Content.styled(" · ", "$faint")


@dataclass
class Pressed(Message):
    """Asks for an action, as a click on a `button` does."""

    action: str
    arguments: tuple[str | int, ...] = ()


class Rows(Widget):
    ALLOW_SELECT = False
    FOCUS_ON_CLICK = False  # what is typed after a click still goes to the message
    title_key = ""  # of the words on its frame

    def __init__(self, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.auto_links = False
        self._rows: Sequence[Content] = ()
        self._drawn_for: tuple[Size, Size] | None = None
        self._strips: LRUCache[object, Strip] = LRUCache(256)

    def draw(self, width: int) -> Sequence[Content]:
        raise NotImplementedError

    @property
    def short(self) -> bool:
        return self.app.size.height < SHORT_BELOW

    def redraw(self) -> None:
        """Call after a change. The screen is laid out again only if the height changed."""
        self._box_model_cache.clear()  # Textual keeps the old height if a layout is pending
        width = self.size.width
        if not width:  # hidden
            self._drawn_for = None
            return
        before, self._rows = self._rows, self.draw(width)
        if len(before) != len(self._rows):
            self.refresh(layout=self.styles.is_auto_height)
            return
        for y, (old, new) in enumerate(zip(before, self._rows, strict=True)):
            if not old.is_same(new):
                self.refresh(Region(0, y, width, 1))

    def retranslate(self) -> None:
        if self.title_key:
            self.border_title = Content(tr(self.title_key))
        self.redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.draw(width))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_for != (sizes := (self.size, self.app.size)):
            self._drawn_for, self._rows = sizes, self.draw(self.size.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else BLANK
        width = self.size.width
        key = (row.plain, tuple(row.spans), width)
        if (strip := self._strips.get(key)) is None:
            strips = Visual.to_strips(self, fit(row, width), width, 1, self.visual_style)
            strip = self._strips[key] = strips[0] if strips else Strip.blank(width)
        return strip

    def on_click(self, event: events.Click) -> None:
        if pressed := event.style.meta.get("pressed"):
            self.post_message(Pressed(*pressed))


def button(label: Content, action: str, *arguments: str | int) -> Content:
    return label.stylize(Style.from_meta({"pressed": (action, arguments)}))


def prose(text: str, style: str = "") -> Content:
    """Text from outside, which can act neither as markup nor on the terminal."""
    return Content.styled(inert(text).expandtabs(4), style)


def phrase(text: str, style: str = "") -> Content:
    """`prose` on one line."""
    return prose(text.replace("\n", " "), style)


def fit(row: Content, width: int) -> Content:
    return row.truncate(width, ellipsis=True, pad=True) if width > 0 else BLANK


def joined(gap: Content, parts: Iterable[Content]) -> Content:
    """Textual's own `join` reports one gap too many, once that gap has been measured."""
    return Content(gap.plain, list(gap.spans)).join(parts)


def spread(left: Content, right: Content, width: int) -> Content:
    """Both ends of a row. The left one gives way."""
    return fit(left, width - right.cell_length) + right


def wrap(text: Content, width: int) -> list[Content]:
    return [row.rstrip() for row in text.wrap(max(width, 2))] or [BLANK]


def hang(lead: Content, rows: Iterable[Content]) -> list[Content]:
    """`lead` before the first row, and as much space before the others."""
    indent = Content(" " * lead.cell_length)
    return [(indent if y else lead) + row for y, row in enumerate(rows)]


def flow(parts: Iterable[Content], width: int, gap: Content = DOT) -> list[Content]:
    """As many parts to a row as fit."""
    rows: list[Content] = []
    for part in parts:
        if rows and rows[-1].cell_length + gap.cell_length + part.cell_length <= width:
            rows[-1] += gap + part
        else:
            rows.append(part)
    return rows


def gauge(share: float, width: int, style: str) -> Content:
    filled = round(min(max(share, 0), 1) * width)
    return Content.assemble(("━" * filled, style), ("─" * (width - filled), "$faint"))
