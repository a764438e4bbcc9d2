"""How a source looks: the line under a reply, and its passage."""

from collections.abc import Sequence

from textual.content import Content

from sonia_tui.config.safe_text import legible, one_line
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Assistant, Source
from sonia_tui.widgets.rows import BLANK, DOT, Rows, button, wrap

_QUOTED = "bold underline $primary"  # the underline is for NO_COLOR
_BAR = Content.styled("▌ ", "$primary")
_HEADING_ROWS = 2
_WORDS_FROM = 56  # columns; below that the key stands alone


def source_rows(reply: Assistant, width: int, key: str) -> list[Content]:
    """One for each source. The last names `key`, if that would open it."""
    rows = []
    for at, source in enumerate(reply.sources):
        hint = _hint(key, width) if key and at == len(reply.sources) - 1 else BLANK
        name = Content.styled(f"└ {source.caption}", "$muted")
        row = name.truncate(max(width - hint.cell_length, 1), ellipsis=True) + hint
        rows.append(button(row, "source", reply.checkpoint, at))
    return rows


def _hint(key: str, width: int) -> Content:
    words = f" {tr('sources.opens')}" if width >= _WORDS_FROM else ""
    return DOT + Content.assemble((key, "$accent"), (words, "$muted"))


class _OfSource(Rows):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source


class SourceHeading(_OfSource):
    """It stays in sight while the passage scrolls."""

    def draw(self, width: int) -> Sequence[Content]:
        most = 1 if self.short else _HEADING_ROWS
        title = wrap(Content.styled(self.source.caption, "bold"), width)
        if len(title) > most:
            title[most - 1] = title[most - 1].truncate(width - 1) + Content.styled("…", "bold")
        return [*title[:most], *self._place(width, most)]

    def _place(self, width: int, most: int) -> list[Content]:
        """A long path loses its start, since its end names the file."""
        text = one_line(self.source.place)[-width * most - 1 :]
        while len(rows := Content.styled(text, "$muted").fold(max(width, 2))) > most:
            text = f"…{text[2:]}"
        return rows if text else []


class Passage(_OfSource):
    def draw(self, width: int) -> Sequence[Content]:
        before, quote, after = map(legible, self.source.around_quote())
        text = Content.assemble(before, (quote, _QUOTED), after)
        rows: list[Content] = []
        for paragraph in text.split("\n"):
            if paragraph.plain.strip():
                wrapped = wrap(paragraph, width - _BAR.cell_length - 1)
                # Short lines are a list or a table's rows, and stay together.
                rows += [BLANK, *wrapped, BLANK] if len(wrapped) > 1 else wrapped
            else:
                rows.append(BLANK)
        return [_BAR + row if _is_quoted(row) else row.pad_left(2) for row in _single_spaced(rows)]

    def quoted_rows(self) -> list[int]:
        return [y for y, row in enumerate(self.draw(self.size.width)) if _is_quoted(row)]


def _is_quoted(row: Content) -> bool:
    return any(span.style == _QUOTED and span.start < span.end for span in row.spans)


def _single_spaced(rows: Sequence[Content]) -> list[Content]:
    """With no blank row at the start, or after another."""
    pairs = zip([BLANK, *rows], rows, strict=False)
    return [row for above, row in pairs if row is not BLANK or above is not BLANK]
