"""`models check` for a duplex engine: one real question, and a report to paste into a bug."""

import platform
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr

from sonia_tui.app.bench.trial import Trial, trial_of
from sonia_tui.app.cli.subcommands.bug_report import installed
from sonia_tui.app.cli.subcommands.duplex_bench import peak_memory_mb
from sonia_tui.app.console.printing import PlainLog, say
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import AUDIBLE, Audio
from sonia_tui.engines.duplex.engine import DuplexEngine, Needs
from sonia_tui.engines.duplex.requirements import installed_gb
from sonia_tui.engines.events import Event, Notice
from sonia_tui.engines.models import cache
from sonia_tui.engines.models.download import download
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE, Recogniser
from sonia_tui.engines.speech.opening import open_recogniser, open_voice
from sonia_tui.tools.blotting.secrets import without_secrets
from sonia_tui.tools.words import words_of

# One that no ability answers, since her fixed words would pass for the model's.
_QUESTION, _ANSWER = "Which city has the Eiffel Tower?", "paris"
_PACKAGES = ("sonia-tui", "mlx", "mlx-audio")
_SHOWN_CHARACTERS = 200
_SHARED_WORDS = 0.5


def run(kind: type[DuplexEngine], settings: Settings) -> int:
    """Progress goes to stderr, so that stdout is the report alone."""
    return _Checker(kind, settings).run()


class _WrongError(Exception):
    """A check went wrong, but the later ones can still be tried."""


class _Checker:
    needs: Needs
    _question: Audio
    _recogniser: Recogniser
    _trial: Trial

    def __init__(self, kind: type[DuplexEngine], settings: Settings) -> None:
        self._kind, self._settings = kind, settings
        self._log = PlainLog()
        self._warnings: dict[str, None] = {}
        self._wrong: list[str] = []

    def run(self) -> int:
        versions = (installed(name) or f"{name} {tr('models.missing')}" for name in _PACKAGES)
        self._say(", ".join([*versions, f"Python {platform.python_version()}"]))
        self._say(f"{platform.platform()}, {self._settings.engine}")
        checks: dict[str, Callable[[], str]] = {
            "machine": self._machine, "files": self._files, "question": self._make_question,
            "download": self._download, "load": self._load, "frames": self._run_frames,
            "heard": self._heard, "wrote": self._wrote, "said": self._said, "speed": self._speed,
        }  # fmt: skip
        with trial_of(self._kind, self._settings, self._emit) as self._trial:
            for name, check in checks.items():
                if not self._try(tr(f"duplex_check.check_{name}"), check):
                    break
        peaks = ", ".join(f"{name} {size} MB" for name, size in peak_memory_mb().items())
        self._say(tr("duplex_check.memory", peaks=peaks))
        for warning in self._warnings:
            self._say(f"! {warning}")
        if self._wrong:
            self._say(tr("duplex_check.failed", check=self._wrong[0]))
        else:
            self._say(tr("duplex_check.passed"))
        return 1 if self._wrong else 0

    def _try(self, title: str, check: Callable[[], str]) -> bool:
        """Whether the next check can be tried."""
        try:
            self._say(f"✓ {title}: {check()}")
            return True
        except Exception as error:  # whatever real weights bring out belongs in the report
            self._say(f"✗ {title}: {_cause(error)}")
            self._wrong.append(title)
            return isinstance(error, _WrongError)

    def _machine(self) -> str:
        self._kind.check_machine(self._settings, self._emit)

        import mlx.core as mx

        device = mx.device_info().get("device_name", "Metal") if mx.metal.is_available() else "CPU"
        return f"{device}, {installed_gb():.0f} GB"

    def _files(self) -> str:
        needs = self.needs = self._kind.needs(self._settings, self._emit)
        cache.discard_damaged(needs.source, needs.files)
        if cache.cached(needs.source, needs.files) or not cache.is_on_hub(needs.source):
            download(needs.source, needs.files, "duplex", self._emit)  # names what a folder lacks
            return tr("duplex_check.on_disk", source=needs.source)

        from sonia_tui.engines.models.hub import bytes_to_fetch

        size = bytes_to_fetch(needs.source, needs.files) / 1e6
        return tr("duplex_check.to_fetch", source=needs.source, size=size)

    def _make_question(self) -> str:
        settings = replace(self._settings, model="", voice="")
        voice = open_voice(settings, self._emit)
        self._recogniser = open_recogniser(settings, self._emit, lambda: voice)
        rate = self._kind.capabilities.input_rate
        sound = np.concatenate(list(voice.speak(_QUESTION, "en", 1.0)))
        self._question = np.pad(soxr.resample(sound, SPEAKING_RATE, rate), (rate, 0))
        return f"{_quoted(_QUESTION)} ({voice.name}, {self._recogniser.name})"

    def _download(self) -> str:
        folder = download(self.needs.source, self.needs.files, "duplex", self._emit)
        return folder.name  # on the hub, its commit

    def _load(self) -> str:
        began = time.perf_counter()
        self._trial.engine.load()
        return f"{time.perf_counter() - began:.1f} s"

    def _run_frames(self) -> str:
        self._trial.ask(self._question)
        return str(len(self._trial.frame_ms))

    def _heard(self) -> str:
        heard = self._trial.lines("user")
        return _judged(heard, _shares_words(heard, _QUESTION), "misheard")

    def _wrote(self) -> str:
        text = self._trial.lines("assistant")
        return _judged(text, _ANSWER in words_of(text), "wrong_answer")

    def _said(self) -> str:
        sound = np.concatenate([np.zeros(1, np.float32), *self._trial.sounds])
        if not np.isfinite(sound).all():
            raise _WrongError(tr("duplex_check.not_finite"))
        if not len(audible := np.flatnonzero(np.abs(sound) >= AUDIBLE)):
            raise _WrongError(tr("duplex_check.silent"))
        rate = self._kind.capabilities.output_rate
        speech = soxr.resample(
            np.pad(sound[audible[0] : audible[-1]], rate // 4), rate, HEARING_RATE
        )
        said = self._recogniser.begin("en").transcribe(speech).text
        return _judged(said, _shares_words(said, self._trial.lines("assistant")), "unclear")

    def _speed(self) -> str:
        times, frame_ms = self._trial.frame_ms, 1000 * self._kind.capabilities.frame_s
        (p50, p95), rtf = np.percentile(times, (50, 95)), np.mean(times) / frame_ms
        figures = tr("duplex_check.times", p50=p50, p95=p95, most=max(times), rtf=rtf)
        if rtf >= 1:
            raise _WrongError(f"{figures}. {tr('duplex_check.too_slow')}")
        return figures

    def _emit(self, event: Event) -> None:
        if isinstance(event, Notice) and event.level != "info":
            self._warnings[event.text] = None
        self._log.tell_progress(event)

    def _say(self, line: str) -> None:
        say(without_secrets(line, self._settings).replace(f"{Path.home()}/", "~/"))


def _judged(text: str, is_right: bool, fault: str) -> str:
    if not is_right:
        raise _WrongError(f"{_quoted(text)} {tr(f'duplex_check.{fault}')}")
    return _quoted(text)


def _shares_words(text: str, meant: str) -> bool:
    words, found = words_of(meant), set(words_of(text))
    return bool(words) and sum(word in found for word in words) > _SHARED_WORDS * len(words)


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:_SHOWN_CHARACTERS]}{'…' * (len(line) > _SHOWN_CHARACTERS)}”"


def _cause(error: Exception) -> str:
    if isinstance(error, SoniaError | _WrongError):
        return str(error)
    places = traceback.extract_tb(error.__traceback__)[-3:]
    where = " < ".join(f"{Path(each.filename).name}:{each.lineno}" for each in reversed(places))
    return f"{type(error).__name__}: {error} ({where})"
