"""Where the time between the end of a turn and the first sound of its reply went."""

import time
from typing import Literal

from sonia_tui.engines.events import Latency

Stage = Literal["end_of_turn", "recognition", "first_token", "first_clause", "synthesis", "buffer"]


class Stopwatch:
    """Each stage runs from the mark before it. Work that overlapped a wait hides that wait."""

    def __init__(self, began: float | None = None) -> None:
        self._began = self._last = time.monotonic() if began is None else began
        self._stages: dict[str, float] = {}

    def mark(self, stage: Stage) -> None:
        now = time.monotonic()
        self._stages[stage] = self._stages.get(stage, 0.0) + now - self._last
        self._last = now

    def latency(self, output_delay_s: float) -> Latency:
        stages = {**self._stages, "buffer": output_delay_s}
        rounded = {stage: round(seconds * 1000, 1) for stage, seconds in stages.items()}
        return Latency(round(sum(stages.values()) * 1000, 1), rounded)
