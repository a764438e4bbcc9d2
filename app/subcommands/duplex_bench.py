"""`sonia-tui bench` for a duplex engine: one command that shows whether it keeps up here."""

import json
import platform
import resource
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from sonia_tui.app.subcommands.duplex_pacing import Clock, PacedRun
from sonia_tui.app.subcommands.duplex_report import exchange_figures, frame_figures
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import inert
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.audio.recording import read_recording
from sonia_tui.engines.contract import Engine, EngineContext
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Event, Loading, Notice
from sonia_tui.engines.registry import engine_class
from sonia_tui.engines.speech.contract import SPEAKING_RATE
from sonia_tui.engines.speech.opening import open_voice
from sonia_tui.tools.toolbox import Toolbox


def run(settings: Settings, clips: Sequence[Path], output: Path | None) -> int:
    """Write the report to `output`, or to stdout."""
    if output and not output.parent.is_dir():
        raise SoniaError(tr("duplex_bench.no_folder", path=output.parent))
    report = measure(engine_class(settings.engine), settings, clips, Clock())
    text = json.dumps(report, indent=2)
    if output is None:
        print(text)
    else:
        try:
            output.write_text(f"{text}\n", encoding="utf-8")
        except OSError as error:
            print(text)
            cause = error.strerror
            raise SoniaError(tr("storage.cannot_write", path=output, cause=cause)) from error
    clicks, allowed = report["suspect_onset_transients"], settings.maximum_suspect_onset_transients
    dropped_s = report["microphone"]["dropped_s"]
    _tell(tr("duplex_bench.summary", rtf=report["rtf"], dropped_s=dropped_s, clicks=clicks))
    if allowed is not None and clicks > allowed:
        _tell(tr("duplex_bench.too_many_clicks", clicks=clicks, allowed=allowed))
        return 1
    return 0


def measure(
    engine_type: type[Engine], settings: Settings, clips: Sequence[Path], clock: Clock
) -> dict[str, Any]:
    """Ask every question in one conversation, which is not stored."""
    capabilities = engine_type.capabilities
    rate = capabilities.input_rate
    questions = [(str(clip), np.concatenate(list(read_recording(clip, rate)))) for clip in clips]
    settings = replace(settings, chat_persist=False)
    paced, progress = PacedRun(capabilities.output_rate, clock), _Progress()

    def emit(event: Event) -> None:
        paced.note(event)
        progress.show(event)

    post = paced.posted.put
    toolbox = Toolbox(settings, emit, lambda news: post(partial(engine.announce, news)))
    context = EngineContext(
        settings, Conversation(), toolbox, emit, post, paced.player, hears=True, live=True
    )
    engine: Engine = engine_type(context)
    with closing(toolbox), closing(engine):
        toolbox.start()
        began = clock.now()
        models = engine.load()
        load_s = clock.now() - began
        questions = questions or [_own_question(settings, rate, progress)]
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
        **frame_figures(frames, capabilities.frame_samples / rate),
        "playback_gaps": paced.player.gaps,
        "peak_memory_mb": _peak_memory_mb(),
        "suspect_onset_transients": sum(onset["suspect_transients"] for onset in onsets),
        "exchanges": answers,
    }


class _Progress:
    """Tells of notices, and once of each stage that a model goes through."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, str]] = set()

    def show(self, event: Event) -> None:
        if isinstance(event, Notice):
            _tell(event.text)
        elif isinstance(event, Loading) and (event.model, event.stage) not in self._seen:
            self._seen.add((event.model, event.stage))
            if event.stage == "downloading":
                gigabytes = event.total_bytes / 1e9
                _tell(tr("duplex_bench.downloading", model=event.model, gigabytes=gigabytes))
            elif event.stage == "warming":
                _tell(tr("duplex_bench.warming", model=event.model))


def _own_question(settings: Settings, rate: int, progress: _Progress) -> tuple[str, Audio]:
    text = tr_in("en", "duplex_bench.question")
    voice = open_voice(replace(settings, model="", voice=""), progress.show)
    speech = np.concatenate(list(voice.speak(text, "en", 1.0)))
    return text, np.pad(soxr.resample(speech, SPEAKING_RATE, rate), (rate, 0))


def _peak_memory_mb() -> dict[str, int]:
    """On a Mac, the resident set leaves out some of what the GPU holds."""
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peaks = {"resident": resident if sys.platform == "darwin" else resident * 1024}
    if mlx := sys.modules.get("mlx.core"):
        peaks["mlx"] = mlx.get_peak_memory()
    return {name: round(size / 1e6) for name, size in peaks.items()}


def _tell(text: str) -> None:
    print(inert(text), file=sys.stderr)
