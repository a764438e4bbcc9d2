"""Turns the records of a paced run into the figures that `bench` writes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from sonia_tui.app.bench.duplex_onsets import measure_onset
from sonia_tui.app.bench.duplex_pacing import Exchange, FrameRecord
from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms
from sonia_tui.engines.contract import Capabilities
from sonia_tui.engines.events import Assistant, Partial, ToolUsed, User

WINDOW_FRAMES = 120  # as in the panel's RTF


def frame_figures(frames: Sequence[FrameRecord], period_s: float) -> dict[str, Any]:
    def rtf(some: Sequence[FrameRecord]) -> float:
        return round(sum(frame.seconds for frame in some) / (len(some) * period_s), 3)

    starts = range(0, len(frames), WINDOW_FRAMES)
    stages = dict.fromkeys(stage for frame in frames for stage in frame.laps_ms)
    laps_ms = {
        stage: _spread([frame.laps_ms[stage] for frame in frames if stage in frame.laps_ms])
        for stage in stages
    }
    dropped = sum(frame.skipped for frame in frames)
    most_waiting = max(frame.waiting for frame in frames)
    refinements = Counter(frame.extras.get("refinement_steps") for frame in frames)
    return {
        "frames": len(frames),
        "rtf": rtf(frames),
        "rtf_by_window": [rtf(frames[start : start + WINDOW_FRAMES]) for start in starts],
        "frame_ms": {"total": _spread([frame.seconds * 1000 for frame in frames]), **laps_ms},
        "microphone": {
            "slow_frames": sum(frame.seconds > period_s for frame in frames),
            "most_waiting_frames": most_waiting,
            "most_behind_s": round(most_waiting * period_s, 3),
            "dropped_frames": dropped,
            "dropped_s": round(dropped * period_s, 3),
        },
        "frames_by_refinement_steps": {f"{n:g}": count for n, count in refinements.items() if n},
        "functions": _function_timings(frames),
    }


def exchange_figures(
    exchange: Exchange, question: Audio, capabilities: Capabilities
) -> dict[str, Any]:
    frames = exchange.frames
    events = [(frame, at, event) for frame in frames for at, event in frame.events]
    sounds = [(frame, at, sound) for frame in frames for at, sound in frame.sounds]
    texts = (at - frame.began for frame, at, e in events if isinstance(e, Partial) and e.text)
    audible = [rms(sound) >= AUDIBLE for _, _, sound in sounds]
    beginnings = [
        (frame, at)
        for (frame, at, _), (before, now) in zip(sounds, pairwise([False, *audible]), strict=True)
        if now and not before
    ]
    spoken = np.flatnonzero(np.abs(question) >= AUDIBLE)
    asked_at = exchange.began + (spoken[-1] + 1 if len(spoken) else 0) / capabilities.input_rate
    reply = np.concatenate([np.zeros(0, np.float32), *(sound for _, _, sound in sounds)])
    onset = measure_onset(reply, capabilities.output_rate)
    return {
        "heard": [event.text for _, _, event in events if isinstance(event, User)],
        "said": [event.text for _, _, event in events if isinstance(event, Assistant)],
        "tools": [event.name for _, _, event in events if isinstance(event, ToolUsed)],
        "first_text_ms": _ms(next(texts, None)),
        "first_audio_ms": _ms(next((at - frame.began for frame, at in beginnings), None)),
        "reply_ms": _ms(next((at - asked_at for _, at in beginnings if at > asked_at), None)),
        "onset": asdict(onset) if onset else None,
    }


def _function_timings(frames: Sequence[FrameRecord]) -> list[dict[str, float]]:
    """The last figures of each call. Its step count only rises, so a fall is the next call."""
    timings = (
        {name: value for name, value in frame.extras.items() if name.startswith("function_")}
        for frame in frames
    )
    calls: list[dict[str, float]] = []
    for timing, _ in groupby(filter(None, timings)):
        if calls and timing.get("function_steps", 0) > calls[-1].get("function_steps", 0):
            calls.pop()
        calls.append(timing)
    return calls


def _spread(values: Sequence[float]) -> dict[str, float]:
    return {f"p{rank}": round(float(np.percentile(values, rank)), 1) for rank in (50, 95)}


def _ms(seconds: float | None) -> float | None:
    return None if seconds is None else round(float(seconds) * 1000, 1)
