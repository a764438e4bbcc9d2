"""What an empty conversation shows."""

from collections.abc import Sequence

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.widgets.rows import BLANK, button, phrase, wrap

_MOST_SUGGESTIONS = 9


def welcome_rows(suggestions: Sequence[str], width: int, height: int) -> list[Content]:
    """As much as fits, in the middle. A click on a suggestion puts it in the message line."""
    heading = wrap(Content.styled(tr("tui.welcome"), "bold"), width - 2)
    room = min(height - len(heading), _MOST_SUGGESTIONS)
    shown = [words for words in suggestions if len(words) + 4 <= width][: max(room, 0)]
    listed = [
        button(Content.styled("› ", "$muted") + phrase(words, "$secondary"), "suggest", words)
        for words in shown
    ]
    spare = height - len(heading) - len(listed)
    wave = Content.assemble(("▂ ▄ ", "$secondary"), ("▆ █ ▆", "$primary"), (" ▄ ▂", "$accent"))
    top = [*[wave, BLANK] * (spare > 4), *heading, *[BLANK] * (spare > 0)]
    indent = (width - max((row.cell_length for row in listed), default=0)) // 2
    rows = [row.pad_left((width - row.cell_length) // 2) for row in top]
    rows += [row.pad_left(indent) for row in listed]
    return ([BLANK] * ((height - len(rows)) // 2) + rows)[:height]
