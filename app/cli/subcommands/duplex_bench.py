"""`sonia-tui bench` for a duplex engine: one command that shows whether it keeps up here."""

import json
import platform
import resource
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from sonia_tui.app.bench.duplex_pacing import Clock, PacedRun
from sonia_tui.app.bench.duplex_report import exchange_figures, frame_figures
from sonia_tui.app.bench.questions import synthesised
from sonia_tui.app.bench.trial import engine_apart
from sonia_tui.app.console.printing import PlainLog
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.audio.recording import read_recording
from sonia_tui.engines.contract import Engine
from sonia_tui.engines.events import Event
from sonia_tui.engines.speech.contract import HEARING_RATE
from sonia_tui.engines.worker.registry import engine_class

OWN_QUESTIONS = 3
_SERVED = ("What time is it?",)  # the model would not get to answer


def run(settings: Settings, clips: Sequence[Path], output: Path | None) -> int:
    """Write the report to `output`, or to stdout."""
    if output and not output.parent.is_dir():
        raise SoniaError(tr("duplex_bench.no_folder", path=output.parent))
    report = measure(engine_class(settings.engine), settings, clips, Clock())
    text = json.dumps(report, indent=2)
    if output:
        write_private(output, f"{text}\n")
    else:
        print(text)
    clicks, allowed = report["suspect_onset_transients"], settings.maximum_suspect_onset_transients
    dropped_s = report["microphone"]["dropped_s"]
    summary = tr("duplex_bench.summary", rtf=report["rtf"], dropped_s=dropped_s, clicks=clicks)
    print(summary, file=sys.stderr)
    if allowed is not None and clicks > allowed:
        print(tr("duplex_bench.too_many_clicks", clicks=clicks, allowed=allowed), file=sys.stderr)
        return 1
    return 0


def measure(
    engine_type: type[Engine], settings: Settings, clips: Sequence[Path], clock: Clock
) -> dict[str, Any]:
    """Ask every question in one conversation, which is not stored and can change nothing."""
    capabilities = engine_type.capabilities
    rate = capabilities.input_rate
    questions = [(str(clip), np.concatenate(list(read_recording(clip, rate)))) for clip in clips]
    settings = replace(settings, mcp_write_policy="deny")
    paced, log = PacedRun(capabilities.output_rate, clock), PlainLog()

    def emit(event: Event) -> None:
        paced.note(event)
        log.tell_progress(event)

    with engine_apart(engine_type, settings, emit, paced.posted, paced.player, live=True) as engine:
        engine.context.toolbox.start()
        began = clock.now()
        models = engine.load()
        load_s = clock.now() - began
        questions = questions or _own_questions(engine.context.settings, rate)
        exchanges = [paced.ask(engine, question) for _, question in questions]

    answers = [
        {"question": name, **exchange_figures(exchange, question, capabilities)}
        for (name, question), exchange in zip(questions, exchanges, strict=True)
    ]
    frames = [frame for exchange in exchanges for frame in exchange.frames]
    onsets = [answer["onset"] for answer in answers if answer["onset"]]
    return {
        "engine": settings.engine,
        "models": dict(models),
        "machine": platform.platform(),
        "load_s": round(load_s, 1),
        **frame_figures(frames, capabilities.frame_s),
        "playback_gaps": paced.player.gaps,
        "peak_memory_mb": peak_memory_mb(),
        "suspect_onset_transients": sum(onset["suspect_transients"] for onset in onsets),
        "exchanges": answers,
    }


def _own_questions(settings: Settings, rate: int) -> list[tuple[str, Audio]]:
    """Each after a second of silence."""
    every = synthesised(replace(settings, model="", voice=""))
    questions = [each for each in every if each.name not in _SERVED][:OWN_QUESTIONS]
    return [
        (question.name, np.pad(soxr.resample(question.audio, HEARING_RATE, rate), (rate, 0)))
        for question in questions
    ]


def peak_memory_mb() -> dict[str, int]:
    """On a Mac, the resident set leaves out some of what the GPU holds."""
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peaks = {"resident": resident if sys.platform == "darwin" else resident * 1024}
    if mlx := sys.modules.get("mlx.core"):
        peaks["mlx"] = mlx.get_peak_memory()
    return {name: round(size / 1e6) for name, size in peaks.items()}
