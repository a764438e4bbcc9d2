"""Whisper, live: each caption is the first draft of the next, and of the transcript."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import unusable
from sonia_tui.engines.speech.contract import HEARING_RATE, Heard
from sonia_tui.engines.speech.whisper_network import WhisperNetwork
from sonia_tui.engines.speech.whisper_search import Hypothesis, WhisperSearch

LONGEST_PIECE = 25 * HEARING_RATE
SHORTEST_PIECE = 12 * HEARING_RATE
MOST_THREADS = 4


class WhisperRecogniser:
    guesses_freely = True

    def __init__(self, folder: Path, name: str, settings: Settings) -> None:
        def build(target: Path) -> None:
            from sonia_tui.engines.speech.whisper_conversion import convert_whisper

            convert_whisper(folder, target)

        self.name = name
        self.language = settings.locale  # of the last transcript, and so the likeliest next
        graphs = converted(settings, folder, "whisper-int8-1", build)
        try:
            network = WhisperNetwork(folder, graphs, min(MOST_THREADS, this_machine().cores))
            self.search = WhisperSearch(folder, network)
        except (OSError, KeyError, ValueError) as error:
            raise unusable(folder, error) from error

    def begin(self, language: Language | None) -> "WhisperUtterance":
        return WhisperUtterance(self, language)


class WhisperUtterance:
    def __init__(self, recogniser: WhisperRecogniser, language: Language | None) -> None:
        self._recogniser = recogniser
        self._detect = language is None
        self._one_at_a_time = threading.Lock()
        self._run = _new_run()
        # Speech too long for one window is settled piece by piece.
        self._settled_samples = 0
        self._settled_text = ""
        self._latest = Hypothesis((), language or recogniser.language)

    def caption(self, audio: Audio) -> str:
        self._update(audio, final=False)
        # Half a word can set it looping. With no caption, the last one stays.
        return "" if self._latest.ran_on else self._text().rstrip(".…- ")

    def transcribe(self, audio: Audio) -> Heard:
        self._update(audio, final=True)
        if text := self._text():
            self._recogniser.language = self._latest.language
        return Heard(text, self._latest.language, self._latest.closure)

    def make_way(self) -> None:
        running, self._run = self._run, _new_run()
        running.terminate = True

    def _update(self, audio: Audio, final: bool) -> None:
        run, search = self._run, self._recogniser.search.search
        try:
            with self._one_at_a_time:
                while len(rest := audio[self._settled_samples :]) > LONGEST_PIECE:
                    cut = _quietest(rest)
                    self._latest = search(rest[:cut], self._latest, self._detect, False, run)
                    self._settled_text = self._text()
                    self._latest = replace(self._latest, tokens=())
                    self._settled_samples += cut
                if len(rest):
                    self._latest = search(rest, self._latest, self._detect, final, run)
        except Exception:  # the runtime has no error type of its own for a run that was ended
            if not run.terminate:
                raise

    def _text(self) -> str:
        words = self._recogniser.search.text(self._latest.tokens)
        is_speech = any(map(str.isalnum, words)) and not self._latest.is_invented
        return f"{self._settled_text} {words if is_speech else ''}".strip()


def _new_run() -> Any:
    from onnxruntime import RunOptions

    run = RunOptions()
    run.log_severity_level = 4
    return run


def _quietest(audio: Audio) -> int:
    step = HEARING_RATE // 5
    windows = audio[SHORTEST_PIECE:LONGEST_PIECE].reshape(-1, step)
    return SHORTEST_PIECE + int(np.square(windows).sum(axis=1).argmin()) * step + step // 2
