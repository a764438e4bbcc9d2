"""The fixed panel: what the assistant is doing, what it hears, and whether it keeps up."""

import math
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from textual.content import Content

from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Caption, Latency, Levels, Metrics, Outside, Ready, State
from sonia_tui.widgets.figures import counts, pace
from sonia_tui.widgets.items import visitor_words
from sonia_tui.widgets.latency import Replies
from sonia_tui.widgets.rows import BLANK, Rows, button, fit, flow, gauge, phrase, spread

_LOOKS = {
    "loading": ("▫", "$secondary"),
    "listening": ("●", "$success"),
    "thinking": ("◊", "$warning"),
    "speaking": ("◆", "$primary"),
    "paused": ("■", "$accent"),
    "failed": ("×", "$error"),
    "muted": ("□", "$error"),
    "asleep": ("□", "$secondary"),
    "awake": ("●", "$success"),
    "typing": ("●", "$success"),
    "dictating": ("●", "$error"),
}
_SIDE_BY_SIDE_FROM = 70  # columns
_FIGURES_FROM = 16  # terminal rows, where tasks or an approval need the room
_FLOOR_DB = -54
_METER_STEP = 0.08
_METER_INTERVAL_S = 0.15
_VISITOR_S = 15
_BEHIND_WARNING_S = 0.5
_NUMBER = re.compile(r"\d[\d.,]*")


class StatusPanel(Rows):
    def __init__(self, replies: Replies) -> None:
        super().__init__()
        self.state = State("loading")
        self.metrics: Metrics | None = None
        self.ready: Ready | None = None
        self.shows_breakdown = True
        self.makes_room = False
        self._replies = replies
        self._caption = ""
        self._visitor: Outside | None = None
        self._loudness = (0.0, 0.0)
        self._moved_at = 0.0

    def show(self, event: State | Levels | Caption | Metrics | Latency | Ready | Outside) -> None:
        match event:
            case Levels():
                if not self._meters_move(event):
                    return
            case State():
                self.state = event
            case Caption():
                self._caption = event.text
            case Outside() if event.action == "listened" or not self._is_dictating:
                self._visitor = event
                if not self._is_dictating:
                    self.set_timer(_VISITOR_S, lambda: self._forget(event))
            case Metrics():
                self.metrics = event
            case Ready():
                self.ready = event
            case Latency():
                self._replies.recent.append(event)
        self.redraw()

    @property
    def _is_dictating(self) -> bool:
        return self._visitor is not None and self._visitor.action == "listen"

    def _forget(self, visitor: Outside) -> None:
        if self._visitor is visitor:
            self._visitor = None
            self.redraw()

    def _meters_move(self, levels: Levels) -> bool:
        """Repainting is most of what listening costs, so small and quick changes are let go."""
        loudness = (_loudness(levels.input), _loudness(levels.output))
        change = max(abs(new - old) for new, old in zip(loudness, self._loudness, strict=True))
        due = change >= _METER_STEP and time.monotonic() - self._moved_at >= _METER_INTERVAL_S
        if due or (change and not any(loudness)):
            self._loudness, self._moved_at = loudness, time.monotonic()
            return True
        return False

    def draw(self, width: int) -> Sequence[Content]:
        if self.ready is None:
            return [self._headline(width)]
        if self.short or self.makes_room or not (self.ready.hears or self.ready.speaks):
            figures = flow(self._pace() + self._totals(), width)
            rows = self.app.size.height
            figures = figures[: rows // _FIGURES_FROM if self.makes_room else rows // 7]
            if self._caption or self._visitor:
                return [self._headline(width), *figures]
            meters = Content(" ").join(self._meters(min(width // 5, 12)))
            return [spread(self._headline(width), meters, width), *figures]
        breakdown = self._replies.breakdown(width) if self.shows_breakdown else []
        return [self._headline(width), *self._meters_and_figures(width), *breakdown]

    def _meters_and_figures(self, width: int) -> list[Content]:
        if width < _SIDE_BY_SIDE_FROM:
            meters = Content("  ").join(self._meters(width // 2 - 1))
            return [meters, *flow(self._pace() + self._totals(), width)]
        meter_width = 16 if width < 100 else 28
        room = width - meter_width - 2
        figures = flow(self._pace(), room) + flow(self._totals(), room)
        pairs = zip_longest(self._meters(meter_width), figures, fillvalue=BLANK)
        return [fit(meter, meter_width + 2) + figure for meter, figure in pairs]

    def _headline(self, width: int) -> Content:
        name: str = self.state.activity
        hears = self.ready is None or self.ready.hears
        if self._is_dictating:
            name = "dictating"
        elif name == "listening" and (self.state.muted or not hears):
            name = "muted" if hears else "typing"
        elif name == "listening" and self.state.needs_name:
            name = "asleep" if self.state.asleep else "awake"
        mark, colour = _LOOKS[name]
        pill = Content.styled(f" {mark} {tr(f'tui.state_{name}')} ", f"bold reverse {colour}")
        lead = button(pill, "mute")
        if self._visitor and not self._caption:
            return lead + phrase(f"  » {visitor_words(self._visitor)}", "$accent")
        if not self._caption:
            return lead
        lead = fit(lead, pill.cell_length + 1 if width < _SIDE_BY_SIDE_FROM else 18)
        caption = phrase(self._caption[-2 * width :], "italic")
        room = max(width - lead.cell_length, 2)
        if caption.cell_length > room:  # the newest words matter most
            caption = caption[-room:]
            while caption.cell_length >= room:
                caption = caption[1:]
            caption = Content.styled("…", "$muted") + caption
        return lead + caption

    def _meters(self, width: int) -> list[Content]:
        heard, said = self._loudness
        closed = self.state.muted or (self.ready is not None and not self.ready.hears)
        silent = self.ready is not None and not self.ready.speaks
        return [
            _meter(tr("tui.input"), None if closed else heard, width, "$success"),
            _meter(tr("tui.output"), None if silent else said, width, "$primary"),
        ]

    def _pace(self) -> list[Content]:
        if self.metrics is None:
            return []
        slow = self.metrics.behind_s >= _BEHIND_WARNING_S or self.metrics.rtf > 1
        return [_figure(text, "$warning" if slow else "$foreground") for text in pace(self.metrics)]

    def _totals(self) -> list[Content]:
        parts = [_figure(text) for text in counts(self.metrics)] if self.metrics else []
        if self._replies.recent:
            reply = _figure(tr("tui.reply", ms=self._replies.recent[-1].total_ms))
            trend = self._replies.sparkline(8).pad_left(1) if self.shows_breakdown else BLANK
            parts.insert(0, reply + trend)
        lacks = self.ready.lacks if self.ready else ()
        return parts + [Content.styled(tr(f"tui.lacks_{lack}"), "$warning") for lack in lacks]


def _loudness(rms: float) -> float:
    """From 0 to 1 on a decibel scale."""
    return max(1 - 20 * math.log10(min(rms, 1)) / _FLOOR_DB, 0) if rms > 0 else 0


def _meter(label: str, loudness: float | None, width: int, colour: str) -> Content:
    name = Content.styled(f"{label:<4}", "$muted")
    if loudness is None:
        return fit(name + Content.styled(tr("tui.off"), "italic $muted"), width)
    return name + gauge(loudness, width - name.cell_length, colour)


@lru_cache(maxsize=64)
def _figure(text: str, colour: str = "$foreground") -> Content:
    return Content.styled(text, "$muted").highlight_regex(_NUMBER, style=colour)
