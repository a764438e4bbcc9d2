"""Where the last reply's time went, and how the replies before it did."""

from collections import deque
from collections.abc import Sequence

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Latency
from sonia_tui.widgets.rows import BLANK, Rows, fit, flow, phrase, spread, wrap

STAGE_COLOURS = {
    "end_of_turn": "$secondary",
    "recognition": "$success",
    "first_token": "$primary",
    "first_clause": "$accent",
    "synthesis": "$warning",
    "buffer": "$muted",
}
_BARS = "▁▂▃▄▅▆▇"


class Replies:
    """The recent latencies, as both the panel and the side card show them."""

    def __init__(self) -> None:
        self.recent: deque[Latency] = deque(maxlen=40)

    def sparkline(self, width: int) -> Content:
        totals = [max(latency.total_ms, 0) for latency in self.recent][-max(width, 1) :]
        highest = max(totals, default=0) or 1
        bars = (_BARS[round(total / highest * (len(_BARS) - 1))] for total in totals)
        return Content.styled("".join(bars), "$primary")

    def stages(self) -> list[tuple[str, float, str]]:
        """The name, milliseconds and colour of each stage of the last reply."""
        spent = self.recent[-1].stages_ms if self.recent else {}
        known = [
            (tr(f"tui.stage_{stage}"), max(spent[stage], 0), colour)
            for stage, colour in STAGE_COLOURS.items()
            if stage in spent
        ]
        others = [stage for stage in spent if stage not in STAGE_COLOURS]
        return known + [(stage, max(spent[stage], 0), "$muted") for stage in others]

    def breakdown(self, width: int) -> list[Content]:
        """In a row or two, each stage under the last word of its name."""
        parts = (
            phrase(name.rpartition(" ")[2], "$muted") + Content.styled(f" {ms:.0f}", colour)
            for name, ms, colour in self.stages()
        )
        return flow(parts, width, Content("  "))


class LatencyCard(Rows):
    title_key = "tui.last_reply"

    def __init__(self, replies: Replies) -> None:
        super().__init__(classes="card")
        self._replies = replies

    def draw(self, width: int) -> Sequence[Content]:
        if not self._replies.recent:
            return wrap(Content.styled(tr("tui.no_reply_yet"), "$muted"), width)
        total = Content.styled(f"{self._replies.recent[-1].total_ms:.0f} ms", "bold")
        rows = [spread(total, self._replies.sparkline(width - 10), width)]
        stages = self._replies.stages()
        room = width - 19
        scale = room / (sum(ms for _, ms, _ in stages) or 1)
        elapsed = 0.0
        for name, ms, colour in stages:
            start = min(round(elapsed * scale), room - 1)
            bar = Content.styled("━" * max(round(ms * scale), 1), colour).pad_left(start)
            figure = Content(f"{ms:5.0f}")
            rows.append(fit(phrase(name, "$muted"), 14) + bar.truncate(room, pad=True) + figure)
            elapsed += ms
        return [rows[0], BLANK, *rows[1:]] if stages else rows
