"""Measurements in words."""

from sonia_tui.config.languages import language_data
from sonia_tui.config.strings import current_locale, tr
from sonia_tui.engines.events import Metrics


def decimal(value: float, digits: int) -> str:
    mark = language_data(current_locale(), "language")["decimal_mark"]
    return f"{value:.{digits}f}".replace(".", mark)


def pace(metrics: Metrics) -> list[str]:
    """Whether the engine keeps up with the microphone."""
    return [
        tr("tui.behind", seconds=decimal(metrics.behind_s, 1)),
        f"RTF {decimal(metrics.rtf, 2)}×",
        tr("tui.last_call", last=metrics.last_ms, frame=metrics.frame_ms),
    ]


def counts(metrics: Metrics) -> list[str]:
    parts = [
        tr("tui.barge_ins", count=metrics.barge_ins),
        tr("tui.gaps", count=metrics.playback_gaps),
    ]
    if metrics.dropped_s:
        parts.append(tr("tui.dropped", seconds=decimal(metrics.dropped_s, 1)))
    if metrics.refinement_steps is not None:
        parts.append(tr("tui.refinement", steps=metrics.refinement_steps))
    if metrics.function_ms is not None:
        steps, rate = metrics.function_steps or 0, metrics.function_tokens_per_s or 0
        parts.append(tr("tui.function", ms=metrics.function_ms, steps=steps, rate=rate))
    return parts
