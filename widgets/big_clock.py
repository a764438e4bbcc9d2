"""The next timer in digits that read across a room, and a ring as a flashing band."""

from collections.abc import Callable, Sequence

from textual.content import Content
from textual.timer import Timer

from sonia_tui.config.strings import countdown, tr
from sonia_tui.engines.events import Task
from sonia_tui.widgets.rows import BLANK, Rows, button, fit, phrase

# Five rows of dots each.
_DOTS = {
    "0": "### #.# #.# #.# ###", "1": ".#. ##. .#. .#. ###", "2": "### ..# ### #.. ###",
    "3": "### ..# ### ..# ###", "4": "#.# #.# ### ..# ..#", "5": "### #.. ### ..# ###",
    "6": "### #.. ### #.# ###", "7": "### ..# ..# ..# ..#", "8": "### #.# ### #.# ###",
    "9": "### #.# ### ..# ###", ":": ". # . # .",
}  # fmt: skip
_HALVES = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}
_TALL_FROM = 36  # terminal rows
_WIDE_FROM = 70  # columns
_SOON_S = 10


class BigClock(Rows):
    def __init__(self, clock: Callable[[], float], stop_key: str) -> None:
        super().__init__()
        self.makes_room = False
        self._clock, self._stop_key = clock, stop_key
        self._ringing: list[Task] = []
        self._next: Task | None = None
        self._ticker: Timer | None = None
        self.display = False

    def on_mount(self) -> None:
        self._ticker = self.set_interval(1, self.redraw, pause=True)

    def show(self, pending: Sequence[Task]) -> None:
        self._ringing = [task for task in pending if task.state == "ringing"]
        timers = (task for task in pending if task.kind == "timer" and task.due_at)
        self._next = min(timers, key=lambda task: task.due_at or 0, default=None)
        self.display = bool(self._ringing or (self._next and not self._is_cramped))
        if self._ticker:  # the screen may be resized before this is mounted
            (self._ticker.resume if self.display else self._ticker.pause)()
        self.redraw()

    @property
    def _is_cramped(self) -> bool:
        return self.short or self.makes_room

    def draw(self, width: int) -> Sequence[Content]:
        is_tall = self.app.size.height >= _TALL_FROM
        if self._ringing:
            return self._band(width, 0 if self._is_cramped else 2 if is_tall else 1)
        if not (self._next and self._next.due_at):
            return []
        left = self._next.due_at - self._clock()
        rows = _digits(countdown(left), is_tall, 2 if width >= _WIDE_FROM else 1)
        margin = max((width - len(rows[0])) // 2, 0)
        colour = "$warning" if left <= _SOON_S else "$secondary"
        shown = [Content.styled(row, colour).pad_left(margin) for row in rows]
        shown[len(shown) // 2] += phrase(f"   {self._next.label}", "bold")
        return [BLANK, *shown, BLANK] if is_tall else shown

    def _band(self, width: int, padding: int) -> list[Content]:
        names = ", ".join(task.label or tr(f"tui.task_{task.kind}") for task in self._ringing)
        words = phrase(f"{tr('tui.ringing').upper()}: {names}")
        words += f"  ·  {self._stop_key} {tr('keys.dismiss')}"
        colour = "$warning" if int(self._clock()) % 2 else "$error"
        middle = words.pad_left(max((width - words.cell_length) // 2, 0))
        rows = [*[BLANK] * padding, middle, *[BLANK] * padding]
        return [button(fit(row, width).stylize(f"bold reverse {colour}"), "stop") for row in rows]


def _digits(text: str, is_tall: bool, dot_width: int) -> list[str]:
    """A row of cells for each row of dots, or for each two."""
    glyphs = [_DOTS[character].split() for character in text]
    dots = [".".join(row) for row in zip(*glyphs, strict=True)]
    below = [*dots[1::2], "." * len(dots[0])]
    pairs = zip(dots, dots, strict=True) if is_tall else zip(dots[::2], below, strict=True)
    return [
        "".join(_HALVES[a + b] * dot_width for a, b in zip(upper, lower, strict=True))
        for upper, lower in pairs
    ]
