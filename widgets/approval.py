"""The action that waits for the user, with every character of its arguments."""

import json
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby

from textual.content import Content

from sonia_tui.config.safe_text import exact, is_hidden
from sonia_tui.config.strings import countdown, tr
from sonia_tui.engines.events import AGENT_TOOL, Approval
from sonia_tui.widgets.agent import diff_style
from sonia_tui.widgets.rows import Rows, button, hang, spread

_LONGEST_NAME = 14  # a longer one gets a row of its own
_OTHER_ROWS = 14  # the panel, the bars and the frames


class ApprovalBox(Rows):
    """Arguments that do not fit come in pages, and `unread` counts the rows not yet shown."""

    title_key = "tui.approval"

    def __init__(
        self, clock: Callable[[], float], approve_key: str, deny_key: str, always_key: str = ""
    ) -> None:
        super().__init__(classes="card")
        self.pending: Approval | None = None
        self.shown_at = 0.0
        self._clock = clock
        self._keys = (approve_key, deny_key)
        self._always_key = always_key
        self._top = 0
        self._seen: set[int] = set()
        self._width = 0
        self.display = False

    @property
    def unread(self) -> int:
        return len(self._body()) - len(self._seen)

    @property
    def paged(self) -> bool:
        return len(self._body()) > self._page_height()

    def on_mount(self) -> None:
        self._ticker = self.set_interval(1, self.redraw, pause=True)

    def show(self, approval: Approval | None) -> None:
        self.pending, self.shown_at = approval, time.monotonic()
        self._top, self._seen = 0, set()
        self.display = approval is not None
        (self._ticker.resume if approval else self._ticker.pause)()
        self.redraw()

    def turn_page(self, pages: int) -> None:
        self._top += pages * self._page_height()
        self.shown_at = time.monotonic()
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.turn_page(-1)

    def on_mouse_scroll_down(self) -> None:
        self.turn_page(1)

    def draw(self, width: int) -> Sequence[Content]:
        if self.pending is None:
            return []
        if width != self._width:  # the rows are different ones now
            self._width, self._top, self._seen = width, 0, set()
        body, height = self._body(), self._page_height()
        self._top = max(min(self._top, len(body) - height), 0)
        page = body[self._top : self._top + height]
        self._seen.update(range(self._top, self._top + len(page)))
        left = countdown(self.pending.expires_at - self._clock())
        place = f"{self._top + len(page)}/{len(body)}  " if len(page) < len(body) else ""
        note = Content.styled(place + left, "$muted")
        return [*page, *self._word_rows(), spread(self._buttons(self.pending.id), note, width)]

    def _page_height(self) -> int:
        rows = self.app.size.height
        height = rows // 3 if self.short else (rows - _OTHER_ROWS) // 2
        return max(height - len(self._word_rows()), 1)

    def _word_rows(self) -> list[Content]:
        if not (self.pending and self.pending.word):
            return []
        phrase = Content.styled(self.pending.phrase, "bold $warning")
        row = Content.styled(f"{tr('tui.approval_word')} ", "$muted") + phrase
        return [row if row.cell_length <= self._width else phrase]

    def _body(self) -> tuple[Content, ...]:
        if self.pending is None:
            return ()
        arguments = tuple(
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for name, value in self.pending.arguments.items()
        )
        return folded(self.pending.tool, arguments, max(self._width, _LONGEST_NAME + 6))

    def _buttons(self, id: str) -> Content:
        approve_key, deny_key = self._keys
        label, colour = ("tui.read_on", "$warning") if self.unread else ("keys.approve", "$success")
        approve = Content.styled(f" {approve_key} {tr(label)} ", f"bold reverse {colour}")
        deny = Content.styled(f" {deny_key} {tr('keys.deny')} ", "bold reverse $error")
        buttons = button(approve, "confirm", id) + " " + button(deny, "deny")
        if self.pending and self.pending.offers_always and not self.unread:
            buttons += Content.styled(f"  {self._always_key} {tr('keys.always')}", "$muted")
        return buttons


@lru_cache(maxsize=1)
def folded(tool: str, arguments: tuple[tuple[str, str], ...], width: int) -> tuple[Content, ...]:
    """Cut at the edge and not between words, which would swallow spaces."""
    rows = Content.styled(exact(tool), "bold $warning").fold(width)
    indent = min(max((len(exact(name)) for name, _ in arguments), default=0), _LONGEST_NAME) + 2
    for name, value in arguments:
        label = Content.styled(exact(name), "$muted")
        if label.cell_length > indent - 2:
            rows += label.fold(width)
            label = Content("")
        lead = label.truncate(indent, pad=True)
        texts = [_exactly(value)]
        if (tool, name) == (AGENT_TOOL, "diff"):  # its line breaks are ours, and not the agent's
            texts = [_exactly(line).stylize(diff_style(line)) for line in value.split("\n")]
        rows += hang(lead, [row for text in texts for row in text.fold(width - indent)])
    return tuple(rows)


def _exactly(value: str) -> Content:
    """In reverse where a control is spelt out, so that a line break cannot pass for its name."""
    runs = [("".join(run), hidden) for hidden, run in groupby(value, is_hidden)]
    return Content.assemble(
        *((exact(run), "bold reverse" if hidden else "bold") for run, hidden in runs)
    )
