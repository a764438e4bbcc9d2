"""The keys as they are mapped now, and the typed commands."""

from collections.abc import Iterator, Sequence

from textual.containers import VerticalScroll
from textual.content import Content

from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.app.tui.keymap import ACTIONS, USAGE, Keymap
from sonia_tui.config.settings.paths import config_file
from sonia_tui.config.strings import tr
from sonia_tui.widgets.rows import BLANK, Rows, fit, hang, prose, wrap


class HelpScreen(Dialog):
    def __init__(self, keys: Keymap) -> None:
        super().__init__(tr("keys.help"), VerticalScroll(_Reference(keys)))


class _Reference(Rows):
    def __init__(self, keys: Keymap) -> None:
        super().__init__()
        self._keys = keys

    def draw(self, width: int) -> Sequence[Content]:
        rows = wrap(Content(tr("keys.introduction")), width)
        for place in ("anywhere", "conversation", "tasks"):
            rows += [BLANK, Content.styled(tr(f"keys.place_{place}"), "bold $primary")]
            for keys, command, meaning in self._entries(place):
                lead = fit(Content.styled(keys, "bold $accent"), 13)
                typed = Content.styled(command, "$secondary")
                if width < 60:
                    rows += hang(lead, wrap(Content(f"{meaning} ") + typed, width - 13))
                else:
                    rows += hang(lead + fit(typed, 16), wrap(Content(meaning), width - 29))
        remapping = prose(tr("keys.remapping", path=config_file().name), "$muted")
        return [*rows, BLANK, *wrap(remapping, width)]

    def _entries(self, place: str) -> Iterator[tuple[str, str, str]]:
        for id, action in ACTIONS.items():
            if action.place == place:
                command = f"/{id}{USAGE[id]}" if id in USAGE else ""
                yield self._keys.labels(id), command, tr(f"keys.{id}_help")
        if place == "anywhere":
            for id in (id for id in USAGE if id not in ACTIONS):
                yield "", f"/{id}{USAGE[id]}", tr(f"keys.{id}_help")
            yield "↑ ↓", "", tr("keys.recall_help")
            yield "pgup pgdn", "", tr("keys.scroll_help")
        else:
            yield "↑ ↓", "", tr("keys.move_help")
            yield "esc", "", tr("keys.back_help")
