"""What gives way when frames take longer than they last."""

from sonia_tui.config.strings import tr
from sonia_tui.engines.contract import Frame
from sonia_tui.engines.duplex.voicechat.timeline import FRAME_MS
from sonia_tui.engines.events import Notice

MAX_QUEUED_FRAMES = 8
FULL_STEPS, REDUCED_STEPS, MINIMAL_STEPS = 8, 2, 1
SLOW_MS, SLOW_QUEUE = 88, 3
SEVERE_MS, SEVERE_QUEUE = 120, 6
RECOVERY_FRAMES = 100


class Overload:
    """Trades the voice's refinement steps for time, and reports lost audio once per episode."""

    def __init__(self) -> None:
        self.refinement_steps = FULL_STEPS
        self._calm_frames = 0
        self._lost_frames = 0

    def before(self, frame: Frame) -> Notice | None:
        if frame.skipped or frame.waiting >= SEVERE_QUEUE:
            self._lower_to(MINIMAL_STEPS)
        elif frame.waiting >= SLOW_QUEUE:
            self._lower_to(REDUCED_STEPS)
        elif frame.waiting:
            self._calm_frames = 0
        begins = frame.skipped and not self._lost_frames
        self._lost_frames += frame.skipped
        return Notice("warning", tr("voicechat.overloaded")) if begins else None

    def after(self, frame_ms: float) -> Notice | None:
        if frame_ms >= SLOW_MS:
            self._lower_to(MINIMAL_STEPS if frame_ms >= SEVERE_MS else REDUCED_STEPS)
        self._calm_frames = self._calm_frames + 1 if frame_ms < FRAME_MS else 0
        if self._calm_frames < RECOVERY_FRAMES:
            return None
        self.refinement_steps = FULL_STEPS
        lost_s, self._lost_frames = self._lost_frames * FRAME_MS / 1000, 0
        return Notice("info", tr("voicechat.caught_up", seconds=lost_s)) if lost_s else None

    def _lower_to(self, steps: int) -> None:
        self.refinement_steps = min(self.refinement_steps, steps)
        self._calm_frames = 0
