"""Which models run, how their loading goes, and why any was passed over."""

from collections.abc import Sequence

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Loading, Ready
from sonia_tui.widgets.rows import Rows, button, fit, gauge, hang, phrase, prose, spread, wrap

ROLES = ("recognition", "turn", "language", "voice", "duplex", "embedding", "library")
_MARKS = {
    "downloading": ("↓", "$secondary"),
    "converting": ("◊", "$warning"),
    "warming": ("◊", "$warning"),
    "ready": ("✓", "$success"),
    "skipped": ("–", "$muted"),
}
_ROLE_WIDTH = 16
_ONE_ROW_FROM = 60  # columns


class ModelReport:
    """For each role, the model in hand and those passed over."""

    def __init__(self) -> None:
        self.engine = ""
        self.current: dict[str, Loading] = {}
        self.skipped: dict[tuple[str, str], Loading] = {}

    def take(self, event: Loading | Ready) -> None:
        if isinstance(event, Ready):
            self.engine, models = event.engine, event.models.items()
            self.current = {role: Loading(role, model, "ready") for role, model in models}
        elif event.stage == "stopped":
            self.current.pop(event.role, None)
        elif event.stage == "skipped":
            if event.role in self.current and self.current[event.role].model == event.model:
                del self.current[event.role]
            self.skipped[event.role, event.model] = event
        else:
            self.current[event.role] = event
            self.skipped.pop((event.role, event.model), None)  # taken after all

    def forget(self) -> None:
        self.engine = ""
        self.current.clear()
        self.skipped.clear()


class ModelList(Rows):
    title_key = "tui.models"

    def __init__(self, report: ModelReport, classes: str | None = None, why_key: str = "") -> None:
        """With `why_key`, one line stands for the reasons and names that key."""
        super().__init__(classes=classes)
        self._why_key = why_key
        self._report = report

    def draw(self, width: int) -> Sequence[Content]:
        rows = [row for model in self._report.current.values() for row in _model(model, width)]
        if self._report.skipped and self._why_key:
            why = Content.styled(tr("tui.why_these", key=self._why_key), "$muted")
            return [*rows, button(why, "models")]
        if self._report.skipped:
            rows.append(Content.styled(tr("tui.passed_over"), "bold $muted"))
        for model in self._report.skipped.values():
            reason = phrase(model.model) + prose(f": {model.detail}", "$muted")
            rows += hang(_mark(model), wrap(reason, width - 2))
        return rows or [Content.styled(tr("tui.starting"), "$muted")]


def _mark(model: Loading) -> Content:
    mark, colour = _MARKS[model.stage]
    return Content.styled(f"{mark} ", colour)


def _model(model: Loading, width: int) -> list[Content]:
    role = phrase(tr(f"tui.role_{model.role}") if model.role in ROLES else model.role, "$muted")
    name = phrase(model.model)
    if width >= _ONE_ROW_FROM:
        left = _mark(model) + fit(role, _ROLE_WIDTH) + name
        return [spread(left, progress(model, width // 6), width)]
    return [spread(_mark(model) + role, progress(model, 0), width), name.pad_left(2)]


def progress(model: Loading, bar_width: int) -> Content:
    if model.stage == "ready":
        return Content("")
    if model.stage != "downloading":
        return Content.styled(f" {tr(f'tui.loading_{model.stage}')}", "$warning")
    done = f"{model.done_bytes / 1e6:.0f}"
    if not model.total_bytes:
        return Content(f" {done} MB")
    share = model.done_bytes / model.total_bytes
    figures = f" {share:.0%} {done}/{model.total_bytes / 1e6:.0f} MB"
    return gauge(share, bar_width, "$secondary").pad_left(min(bar_width, 1)) + figures
