"""Counts what happened, for the summary at the end."""

from collections import Counter, deque
from collections.abc import Sequence

from sonia_tui.engines.events import Event, Latency, Metrics, Summary

LATENCIES_KEPT = 10_000


def percentile(values: Sequence[float], share: float) -> float | None:
    """Interpolated between the two nearest values."""
    if not values:
        return None
    ordered = sorted(values)
    below, fraction = divmod((len(ordered) - 1) * share, 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return round(low + (high - low) * fraction, 1)


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._latencies: deque[float] = deque(maxlen=LATENCIES_KEPT)

    def count(self, event: Event, _time: float) -> None:
        self._counts[event.type] += 1
        if isinstance(event, Latency):
            self._latencies.append(event.total_ms)

    def summary(self, metrics: Metrics) -> Summary:
        return Summary(
            turns=self._counts["user"],
            replies=self._counts["assistant"],
            tool_calls=self._counts["tool"],
            barge_ins=metrics.barge_ins,
            playback_gaps=metrics.playback_gaps,
            dropped_s=metrics.dropped_s,
            rtf=metrics.rtf,
            reply_ms_p50=percentile(self._latencies, 0.5),
            reply_ms_p95=percentile(self._latencies, 0.95),
        )
