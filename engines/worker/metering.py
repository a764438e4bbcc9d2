"""What the panel shows of a running engine: the levels, and how well it keeps up."""

from collections import deque
from dataclasses import replace
from typing import Any

from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.player import MAX_QUEUED_SECONDS
from sonia_tui.engines.audio.ports import rms
from sonia_tui.engines.contract import Engine, Frame
from sonia_tui.engines.events import Levels, Metrics, Notice

RTF_FRAMES = 120
LEVELS_EVERY_S = 0.1
METRICS_EVERY_S = 0.5


class Meter:
    """Its clock is the microphone's frames, so a recording is metered as a live run is."""

    def __init__(self, engine: Engine) -> None:
        self._engine: Engine | None = engine
        self._last = Metrics(0.0, 0.0, 0.0, 0.0)  # once the engine has gone
        self._frame_s = engine.capabilities.frame_s
        self._costs: deque[float] = deque(maxlen=RTF_FRAMES)
        self._total_s = 0.0
        self._frames = 0
        self._told_of_overflow = False
        self._levels = Levels(0.0, 0.0)

    @property
    def overall_rtf(self) -> float:
        return self._total_s / (self._frames * self._frame_s) if self._frames else 0.0

    def record(self, frame: Frame, cost_s: float, dropped_s: float) -> None:
        """Count one microphone call, and raise the events that are due."""
        self._costs.append(cost_s)
        self._total_s += cost_s
        self._frames += 1
        assert self._engine
        context = self._engine.context
        if context.player and context.player.dropped and not self._told_of_overflow:
            self._told_of_overflow = True
            context.emit(Notice("warning", tr("engine.too_much_sound", seconds=MAX_QUEUED_SECONDS)))
        if context.live and self._is_due(LEVELS_EVERY_S):
            output = context.player.level if context.player else 0.0
            levels = Levels(round(rms(frame.samples), 3), round(output, 3))
            if levels != self._levels:
                self._levels = levels
                context.emit(levels)
        if self._is_due(METRICS_EVERY_S):
            context.emit(self.metrics(frame.waiting, dropped_s))

    def metrics(self, waiting_frames: int, dropped_s: float) -> Metrics:
        if not (engine := self._engine):
            return replace(self._last, dropped_s=round(dropped_s, 3))
        extra: dict[str, Any] = dict(engine.extra_metrics())
        return replace(self._common(engine, waiting_frames, dropped_s), **extra)

    def let_engine_go(self) -> None:
        if self._engine:
            self._last, self._engine = self._common(self._engine, 0, 0.0), None

    def _common(self, engine: Engine, waiting_frames: int, dropped_s: float) -> Metrics:
        costs, player = self._costs or deque([0.0]), engine.context.player
        return Metrics(
            rtf=round(sum(costs) / (len(costs) * self._frame_s), 3),
            behind_s=round(waiting_frames * self._frame_s, 3),
            last_ms=round(costs[-1] * 1000, 2),
            frame_ms=round(self._frame_s * 1000, 2),
            barge_ins=engine.barge_ins,
            playback_gaps=player.gaps if player else 0,
            dropped_s=round(dropped_s, 3),
        )

    def _is_due(self, every_s: float) -> bool:
        return self._frames % max(1, round(every_s / self._frame_s)) == 0
