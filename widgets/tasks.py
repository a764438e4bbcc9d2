"""Pending timers, alarms, reminders, watches and commands, each with its time and its ×."""

from collections.abc import Callable, Sequence
from datetime import datetime

from textual.binding import Binding
from textual.content import Content

from sonia_tui.config.strings import countdown, tr
from sonia_tui.engines.events import Task
from sonia_tui.widgets.rows import Rows, button, joined, phrase, spread

_MARKS = {
    "timer": "●",
    "watch": "◊",
    "command": "$",
    "alarm": "▲",
    "reminder": "≡",
    "stopwatch": "□",
    "agent": "◆",
}
_BY_THE_CLOCK = ("alarm", "reminder")
_WEEK_S = 6 * 86_400
_CHIP_WIDTH = 36
_GAP = Content("  ")


class TaskList(Rows, can_focus=True):
    BINDINGS = [  # noqa: RUF012
        Binding("up,left", "step(-1)"),
        Binding("down,right", "step(1)"),
    ]

    def __init__(self, clock: Callable[[], float]) -> None:
        super().__init__()
        self._clock = clock
        self._pending: dict[str, Task] = {}
        self._cursor = 0
        self._page_size = 1
        self.display = False

    @property
    def pending(self) -> list[Task]:
        return list(self._pending.values())

    @property
    def selected(self) -> Task | None:
        return self.pending[self._cursor] if self._pending else None

    def on_mount(self) -> None:
        self._ticker = self.set_interval(1, self.redraw, pause=True)

    def show(self, task: Task) -> None:
        selected = self.selected
        if task.state in ("running", "ringing"):
            self._pending[task.id] = task
        else:
            self._pending.pop(task.id, None)
        # The cursor stays on its task, so that a key cannot cancel a neighbour.
        ids = list(self._pending)
        self._cursor = ids.index(selected.id) if selected and selected.id in ids else 0
        if task.state == "ringing" and not self.has_focus:  # it must be in sight
            page = ids.index(task.id) // self._page_size
            if page != self._cursor // self._page_size:
                self._cursor = page * self._page_size
        self.display = bool(ids)
        counts_down = any(each.kind not in _BY_THE_CLOCK for each in self._pending.values())
        (self._ticker.resume if counts_down else self._ticker.pause)()
        self.redraw()

    def action_step(self, step: int) -> None:
        self._cursor = (self._cursor + step) % max(len(self._pending), 1)
        self.redraw()

    def turn_page(self) -> None:
        following = (self._cursor // self._page_size + 1) * self._page_size
        self._cursor = following if following < len(self._pending) else 0
        self.redraw()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.redraw()

    def draw(self, width: int) -> Sequence[Content]:
        columns = max(width // _CHIP_WIDTH, 1)
        self._page_size = columns * max(self.app.size.height // 8, 1)
        first = self._cursor // self._page_size * self._page_size
        shown = self.pending[first : first + self._page_size]
        hidden = len(self._pending) - len(shown)
        more = button(Content.styled(f" +{hidden} ►" if hidden else "", "$accent"), "more_tasks")
        chip_width = (width - more.cell_length + _GAP.cell_length) // columns - _GAP.cell_length
        chips = [self._chip(task, chip_width) for task in shown]
        rows = [joined(_GAP, chips[at : at + columns]) for at in range(0, len(chips), columns)]
        return [*rows[:-1], spread(rows[-1], more, width)] if rows else []

    def _due(self, task: Task) -> str:
        if task.started_at is not None:
            return countdown(int(self._clock() - task.started_at))
        if task.due_at is None:
            return ""
        if task.kind not in _BY_THE_CLOCK:
            return countdown(task.due_at - self._clock())
        due = datetime.fromtimestamp(round(task.due_at))
        day = tr("clock.weekdays").split()[due.weekday()][:3]
        if task.due_at - self._clock() > _WEEK_S:
            day = f"{due.day} {tr('clock.months').split()[due.month - 1][:3]}"
        return f"{day} {due:%H:%M}"

    def _chip(self, task: Task, width: int) -> Content:
        if task.state == "ringing":
            due = Content.styled(f" {tr('tui.ringing')}", "bold $warning")
        else:
            due = Content.styled(f" {self._due(task)}", "bold $secondary")
        name = Content.assemble(
            (f" {_MARKS[task.kind]} ", "$accent"),
            phrase(f"{task.id} ", "$muted"),
            phrase(task.label or tr(f"tui.task_{task.kind}")),
        )
        cancel = button(Content.styled(" × ", "$error"), "cancel", task.id)
        chip = spread(name, due + cancel, width).stylize_before("on $surface")
        return chip.stylize("reverse") if self.has_focus and task is self.selected else chip
