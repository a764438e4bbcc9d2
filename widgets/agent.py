"""The agent's work: its plan, its step, its calls, and its latest edit as a diff."""

from collections.abc import Sequence

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import AgentCall, AgentWork
from sonia_tui.widgets.rows import Rows, fit, phrase, prose, wrap

_MARKS = {
    "pending": ("□", "$muted"),
    "in_progress": ("►", "bold $accent"),
    "completed": ("✓", "$success"),
    "failed": ("×", "$error"),
}
_DIFF_STYLES = {"+": "$success", "-": "$error", "@": "bold $secondary"}
_COLUMNS_FROM = 76
_TEXT_ROWS = 2


class AgentPanel(Rows):
    def __init__(self) -> None:
        super().__init__(classes="card")
        self.work: AgentWork | None = None
        self.display = False

    def show(self, work: AgentWork | None) -> None:
        self.work = work
        if work:
            self.border_title = Content(f"{tr('plain.agent')} · {work.name}")
        self.redraw()

    def draw(self, width: int) -> Sequence[Content]:
        if not (work := self.work):
            return []
        room = 1 if self.short else max(self.app.size.height // 3 - 2, 3)
        head = [phrase(work.step, "bold")] if work.step else []
        text = wrap(prose(work.text[-3 * width :], "$muted"), width) if work.text else []
        text = [row for row in text if row.plain.strip("` ")]
        text = text[-(_TEXT_ROWS if room > 6 else 1) :]
        height = max(room - len(head) - len(text), 0)
        diff = next((call.diff for call in reversed(work.calls) if call.diff), "").splitlines()
        if diff and width >= _COLUMNS_FROM:
            left, half = _steps(work, height), width // 2
            right = [diff_row(line) for line in diff[:height]]
            left += [Content("")] * (len(right) - len(left))
            right += [Content("")] * (len(left) - len(right))
            body = [fit(a, half - 2) + "  " + b for a, b in zip(left, right, strict=True)]
        else:
            body = _steps(work, height - min(len(diff), height // 2))
            body += [diff_row(line) for line in diff[: height - len(body)]]
        return [*head, *body, *text][:room] or [Content.styled("…", "$muted")]


def diff_style(line: str) -> str:
    return _DIFF_STYLES.get(line[:1], "$muted")


def diff_row(line: str) -> Content:
    return prose(line, diff_style(line))


def call_row(call: AgentCall) -> Content:
    return _marked(call.status, call.title, "$accent")


def _steps(work: AgentWork, height: int) -> list[Content]:
    """The plan from its last finished step on, and the latest calls."""
    for_plan = min(len(work.plan), height - min(len(work.calls), height // 2))
    done = sum(step.status == "completed" for step in work.plan)
    first = max(min(done - (for_plan > 1), len(work.plan) - for_plan), 0)
    plan = [_marked(step.status, step.text) for step in work.plan[first : first + for_plan]]
    calls = work.calls[max(len(work.calls) - (height - for_plan), 0) :]
    return [*plan, *map(call_row, calls)]


def _marked(status: str, text: str, style: str = "") -> Content:
    return Content.styled(*_MARKS[status]) + " " + phrase(text, style)
