"""The bench's figures, as JSON and as a table."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, get_args

from sonia_tui.app.bench.run import Run
from sonia_tui.app.session.tally import percentile
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr
from sonia_tui.engines.hearing.phrases import spoken_words
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.speaking.stopwatch import Lap


def report(run: Run) -> dict[str, Any]:
    replied = [e.reply_ms for e in run.exchanges if e.reply_ms is not None]
    timed = [e.stages_ms for e in run.exchanges if e.stages_ms and (e.reply_ms or 0) > 0]
    labelled = [(e.said, e.heard) for e in run.exchanges if e.said]
    return {
        "engine": "cascade",
        "models": run.models,
        "machine": {"platform": platform.platform(), "cores": this_machine().cores},
        "reply_ms": _spread([wait for wait in replied if wait > 0]),
        "stages_ms": {s: _spread([each.get(s, 0.0) for each in timed]) for s in get_args(Lap)},
        "questions": len(run.exchanges),
        "talked_over": sum(wait <= 0 for wait in replied),
        "unanswered": len(run.exchanges) - len(replied),
        "wer": word_error_rate(labelled),
        "rtf": run.rtf,
        "memory_mb": run.memory_mb,
        "ready_s": run.ready_s,
        "turns": [asdict(exchange) for exchange in run.exchanges],
    }


def table(figures: Mapping[str, Any]) -> str:
    def row(name: str, spread: Mapping[str, float | None]) -> str:
        cells = ("-" if value is None else f"{value:.0f}" for value in spread.values())
        return f"{name:<24}" + "".join(f"{cell:>8}" for cell in cells)

    wer = "-" if figures["wer"] is None else f"{figures['wer']:.1%}"
    return "\n".join(
        [
            exact(", ".join(figures["models"].values())),
            "",
            f"{'ms':<24}{'p50':>8}{'p95':>8}",
            *(row(tr(f"bench.{stage}"), each) for stage, each in figures["stages_ms"].items()),
            row(tr("bench.reply"), figures["reply_ms"]),
            "",
            tr("bench.totals", **{**figures, "wer": wer}),
        ]
    )


def word_error_rate(pairs: Iterable[tuple[str, str]]) -> float | None:
    """Of (said, heard) pairs, ignoring case and punctuation."""
    errors = words = 0
    for said, heard in pairs:
        errors += _edit_distance(spoken_words(said), spoken_words(heard))
        words += len(spoken_words(said))
    return round(errors / words, 4) if words else None


def _edit_distance(said: Sequence[str], heard: Sequence[str]) -> int:
    costs = list(range(len(heard) + 1))
    for count, word in enumerate(said, 1):
        above, costs = costs, [count]
        for index, guess in enumerate(heard):
            costs.append(min(above[index] + (word != guess), above[index + 1] + 1, costs[-1] + 1))
    return costs[-1]


def _spread(values: Sequence[float]) -> dict[str, float | None]:
    return {"p50": percentile(values, 0.5), "p95": percentile(values, 0.95)}
