"""The /commands that the message line may be the start of."""

from collections.abc import Mapping, Sequence

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.widgets.rows import Rows, button, fit, spread

_NAME_WIDTH = 18


class Completions(Rows):
    def __init__(self, commands: Mapping[str, str]) -> None:
        """`commands` has what each takes after its name."""
        super().__init__()
        self.was_steered = False
        self._commands = commands
        self._matches: list[str] = []
        self._cursor = 0
        self.display = False

    @property
    def chosen(self) -> str:
        return self._line(self._matches[self._cursor])

    def follow(self, line: str) -> None:
        self._matches = [name for name in self._commands if f"/{name}".startswith(line.lower())]
        self._cursor, self.was_steered = 0, False
        self.display = bool(line and self._matches)
        self.redraw()

    def step(self, step: int) -> None:
        self._cursor, self.was_steered = (self._cursor + step) % len(self._matches), True
        self.redraw()

    def draw(self, width: int) -> Sequence[Content]:
        height = max(self.app.size.height // 4, 2)
        top = max(self._cursor - height + 1, 0)
        return [self._row(at, width) for at in range(len(self._matches))[top : top + height]]

    def _line(self, name: str) -> str:
        return f"/{name}{' ' * bool(self._commands[name])}"

    def _row(self, at: int, width: int) -> Content:
        name, is_chosen = self._matches[at], at == self._cursor
        usage = Content.assemble((f"/{name}", "bold $accent"), (self._commands[name], "$muted"))
        row = Content.styled("▌" if is_chosen else " ", "$primary") + fit(usage, _NAME_WIDTH)
        note = f" tab  {at + 1}/{len(self._matches)} " if is_chosen else ""
        row = spread(row + tr(f"keys.{name}_help"), Content.styled(note, "$muted"), width)
        row = row.stylize_before("on $primary 15%") if is_chosen else row
        return button(row, "suggest", self._line(name))
