"""Where the time between the end of a turn and the first sound of its reply went."""

import time
from typing import Literal

from sonia_tui.engines.events import Latency

Lap = Literal["end_of_turn", "recognition", "first_token", "first_clause", "synthesis", "buffer"]


class Stopwatch:
    """Each lap runs from the mark before it. Work that overlapped a wait hides that wait."""

    def __init__(self, began: float | None = None) -> None:
        self._last = time.monotonic() if began is None else began
        self._laps: dict[str, float] = {}

    def mark(self, lap: Lap) -> None:
        now = time.monotonic()
        self._laps[lap] = self._laps.get(lap, 0.0) + now - self._last
        self._last = now

    def latency(self, output_delay_s: float) -> Latency:
        laps = {**self._laps, "buffer": output_delay_s}
        rounded = {lap: round(seconds * 1000, 1) for lap, seconds in laps.items()}
        return Latency(round(sum(laps.values()) * 1000, 1), rounded)
